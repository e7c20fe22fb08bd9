import pytest

from queenslab import load


@pytest.fixture
def read(tmp_path):
    def save_and_load(content, name="a.txt", **hints):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / name, **hints)

    return save_and_load
