import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_wheel_built_from_the_sdist_runs_the_main_job_outside_the_checkout(tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    venv.create(home := tmp_path / "env")
    python = home / "bin" / "python"
    [wheel] = tmp_path.glob("*.whl")
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    # The libraries are borrowed, to spare a download. The checkout's own .pth file is not read.
    [packages] = home.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    where = "import queenslab as a, queenslab_solvers as b; print(a.__file__, b.__file__)"
    for file in map(Path, run(python, "-c", where).split()):
        assert file.is_relative_to(packages)
        assert file.with_name("py.typed").exists()
    command = home / "bin" / "queenslab"
    printed = run(command, "compare", "-n", "6..7", "--samples", "2", "-o", "study")
    assert "backtrack" in (tmp_path / printed.splitlines()[-1].split()[-1]).read_text()
    assert list(packages.glob("queenslab_solvers/**/*.nbi")), "the kernels were not cached"
    run(command, "trace", "-n", "4", "-o", "trace.html")
