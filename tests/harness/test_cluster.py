import json
import os
import platform
import subprocess
from pathlib import Path

import pytest

import queenslab
from queenslab.study.results import Results

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def cluster(launch, tmp_path, wait_until):
    """A real scheduler and two workers: its address, a client, and the workers' processes."""
    file = tmp_path / "scheduler.json"
    launch("scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, module="dask")
    wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
    address = json.loads(file.read_text())["address"]
    settings = *LOOPBACK, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path
    workers = [launch("worker", address, *settings, module="dask") for _ in range(2)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)
        yield address, client, workers


def test_dask_gives_the_local_rows_even_when_a_worker_is_lost(
    cluster, unruly, cli, launch, rows, tmp_path, wait_until, processes_here, killed_and_resumed
):
    address, client, workers = cluster

    # A solution of one part stops the others, of which one would take ten minutes.
    uneven, folder = Path(__file__).with_name("uneven.py"), tmp_path / "decided"
    run = queenslab.solve(queenslab.Queens(4), uneven, split=2, folder=folder, scheduler=client)
    assert run.solution == [2, 0, 3, 1]
    for worker in client.nthreads():
        assert client.submit(abs, -1, workers=[worker], pure=False).result(timeout=30) == 1
    assert killed_and_resumed(address) == 40

    solvers = "-s", f"{unruly}:pause=0.01", "-s", "textbook"
    study = "compare", "-n", "4..5", "--samples", 60, *solvers, "--no-report", "-o"
    cli(*study, "local")

    command = launch(*study, "dask", "--scheduler", address, stderr=subprocess.PIPE)
    wait_until(lambda: (tmp_path / "dask" / "results.sqlite-wal").exists())
    wait_until(lambda: len(rows("dask")) > 50 and all(client.processing().values()))
    workers[0].kill()
    assert len(rows("dask")) < len(rows("local"))
    assert "1,080 new runs" in command.communicate(timeout=120)[1]
    assert rows("dask") == rows("local")
    wait_until(lambda: len(processes_here()) == 2, 10)  # the scheduler and the other worker

    # A worker loads the plugin itself, and tells of its own hardware.
    seating = Path(__file__).parents[2] / "examples" / "seating.py"
    study = "compare", "--plugin", seating, "-n", 5, "--samples", 3, "-s", "textbook", "--no-report"
    cli(*study, "-o", "seats")
    (tmp_path / "sitecustomize.py").write_text("import platform; platform.machine = lambda: 'Z80'")
    elsewhere = os.environ | {"PYTHONPATH": str(tmp_path)}
    cli(*study, "-o", "remote", "--scheduler", address, env=elsewhere)
    assert rows("remote") == rows("seats")
    assert [row["hardware"].endswith(platform.machine()) for row in rows("remote")] == [True] * 3

    search = queenslab.generate(7, "auto", samples=5)
    for name, scheduler in ("searched", None), ("searched-there", client):
        settings = {"solvers": "textbook", "jobs": 1, "report": False}
        queenslab.compare(search, tmp_path / name, scheduler=scheduler, **settings)
    assert rows("searched-there") == rows("searched")

    # With a client of one's own, the limits hold too, and the client stays open.
    unruly_solvers = [f"{unruly}:does={trick}" for trick in ("hang", "segfault", "eat")]
    queenslab.compare(
        queenslab.Queens(5),
        tmp_path / "limits",
        solvers=unruly_solvers,
        time_limit=2,
        memory_limit=50,
        scheduler=client,
        report=False,
    )
    assert list(Results(tmp_path / "limits").runs.status) == ["timeout", "error", "memout"]
    assert client.status == "running"

    # A command that is killed takes its solvers with it.
    hang = "-n", 5, "--queens", "", "-s", f"{unruly}:does=hang", "--time-limit", 500
    command = launch("compare", *hang, "-o", "hang", "--scheduler", address)
    wait_until(lambda: any(client.processing().values()) and len(processes_here()) >= 5)
    command.kill()
    wait_until(lambda: len(processes_here()) == 2, 30)


def test_dask_workers_are_given_a_named_model(cluster, catalogue, tmp_path):
    squares = queenslab.use(Path(__file__).parents[2] / "examples/queens_models.py").squares
    grid, settings = queenslab.generate("4..6", 0, samples=1), {"count": True, "report": False}
    study = queenslab.compare(
        grid, tmp_path / "s", solvers="sat", models=squares, scheduler=cluster[1], **settings
    )
    assert study.runs["count"].tolist() == [2, 10, 4]
    assert set(study.runs["solver"]) == {"sat [squares]"}
