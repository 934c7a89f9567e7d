import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, ROOT, SQUARE, TRIANGLES, VIEW, centre, wait_until

import sortlast

EXAMPLE = ROOT / "examples/heat"
JOIN = dict(join_file="run.join", listen="127.0.0.1")
TETRAHEDRON = np.array([[-2, -2, -1], [2, -2, -1], [0, 2, -1], [0, 0, 2]])


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def render(scene, *options):
    command = [*COMMAND, "render", scene, "--join-file", "run.join", "--listen", "127.0.0.1", "--size", "96x64"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def mpirun(*arguments):
    options = "-n 4 --oversubscribe --allow-run-as-root --mca btl self,vader --mca oob_tcp_if_include lo".split()
    environment = {**os.environ, "PYTHONPATH": f"{ROOT / 'python'}:{EXAMPLE}", "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen(["mpirun", *options, sys.executable, *arguments], env=environment)


def decode(name, size=(64, 96)):
    command = ["ffmpeg", "-v", "error", "-i", name, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    return np.frombuffer(subprocess.check_output(command), np.uint8).reshape(-1, *size, 3).astype(int)


def test_four_mpi_ranks_give_the_frames_of_their_files_though_a_worker_is_killed():
    with render(EXAMPLE / "scene.json", "--workers", "2", "--out", "live-%d.png") as live:
        ranks = mpirun(EXAMPLE / "heat.py", "run.join", "8")
        assert live.stdout.readline() == "live-0.png\n"
        workers = Path(f"/proc/{live.pid}/task/{live.pid}/children").read_text().split()
        os.kill(int(workers[0]), signal.SIGKILL)
        messages = live.communicate()[1]
        assert (live.returncode, ranks.wait()) == (0, 0), messages
        assert "lost" in messages.lower() and "reads no more pieces" not in messages
    assert mpirun(ROOT / "python/tests/write_heat_files.py", "8").wait() == 0
    scene = (EXAMPLE / "scene.json").read_text()
    Path("files.json").write_text(scene.replace('"stream": "heat"', '"sequence": "step_%d.pvti"'))
    subprocess.run([*COMMAND, "render", "files.json", "--size", "96x64", "--out", "file-%d.png"], check=True)
    streamed, expected = decode("live-%d.png"), decode("file-%d.png")
    assert len(streamed) == len(expected) == 8
    assert np.abs(streamed - expected).max() <= 5 < np.abs(expected[0] - expected[-1]).max()


def test_the_example_gives_a_video_when_its_ranks_start_first():
    ranks = mpirun(EXAMPLE / "heat.py", "run.join", "3")
    with render(EXAMPLE / "scene.json", "--out", "heat.mp4") as live:
        assert (live.wait(), ranks.wait()) == (0, 0)
    assert len(decode("heat.mp4")) == 3


def test_a_rank_that_dies_is_named_and_the_video_is_kept():
    Path("scene.json").write_text(json.dumps({"nodes": [{"stream": "flow"}]}))
    with render("scene.json", "--out", "film.mp4") as live:
        ranks = [sortlast.Stream("run.join", "flow", rank, 2) for rank in range(2)]
        for _ in range(5):
            ranks[0].publish_mesh(SQUARE, {"triangle": TRIANGLES})
            ranks[1].publish_nothing()
        with pytest.raises(ZeroDivisionError), ranks[1]:
            1 / 0
        messages = live.communicate()[1]
    assert live.returncode == 1
    assert 'Rank 1 of the stream "flow" has died' in messages
    assert 2 <= len(decode("film.mp4")) <= 5
    for _ in range(2):
        with pytest.raises(sortlast.ClusterError):
            ranks[0].publish_nothing()
    ranks[0].close()


def test_keeps_the_range_and_camera_of_the_first_step_that_has_data():
    def simulate():
        with sortlast.Stream("run.join", "flow") as stream:
            stream.publish_nothing(time=0.5)
            for size in (1, 2):
                heat = {"heat": TETRAHEDRON[:, 1] * size}
                stream.publish_mesh(TETRAHEDRON * size, {"tetra": [[0, 1, 2, 3]]}, heat, time=size)

    events = []
    with sortlast.launch(workers=1, on_event=events.append, **JOIN) as cluster, ThreadPoolExecutor() as pool:
        cluster.scene.add(stream="flow", slice={"normal": (0, 0, 1), "offset": 0})
        with pytest.raises(sortlast.InputError, match='shows the stream "flow", and not "flaw"'):
            sortlast.Stream("run.join", "flaw")
        simulation = pool.submit(simulate)
        frames = list(cluster.frames(size=(48, 32)))
        simulation.result()
        cluster.scene.save("saved.json")
    assert [frame.time for frame in frames] == [0.5, 1, 2]
    assert centre(frames[0]) != centre(frames[1])
    assert frames[1].camera == frames[2].camera
    warnings = " ".join(event["message"] for event in events if event["kind"] == "warning")
    assert "first step, -2 to 2" in warnings and 'Give a "camera"' in warnings
    assert json.loads(Path("saved.json").read_text())["nodes"][0]["stream"] == "flow"


def test_drops_steps_in_bounded_memory_and_a_viewer_shows_the_newest():
    z, y, x = np.mgrid[0:1:2j, -1:1:2j, -1:1:2j]
    with sortlast.launch(workers=1, **JOIN) as cluster:
        cluster.scene.add(stream="flow", range=(0, 100))
        with sortlast.Stream("run.join", "flow", when_busy="drop") as stream:
            for step in range(100):
                stream.publish_grid(np.stack([x, y, z], -1), cell_data={"step": [[[step]]]})
                assert len(stream._server.pieces) <= 2
            cluster.viewer()
        wait_until(lambda: cluster.render(**VIEW).time == 99)
        assert cluster.pick((24, 16), **VIEW).value == pytest.approx(99)
        # The rank has gone, and its last step can still be cut.
        cluster.scene.set(cluster.pick((24, 16), **VIEW).node, slice={"normal": (0, 0, 1), "offset": 0.5})
        assert cluster.pick((24, 16), **VIEW).point[2] == pytest.approx(0.5, abs=1e-3)


def test_a_killed_renderer_frees_a_rank_that_waits():
    Path("scene.json").write_text(json.dumps({"nodes": [{"stream": "flow"}]}))
    with render("scene.json", "--out", "last.png") as live, ThreadPoolExecutor() as pool:
        with sortlast.Stream("run.join", "flow", 0, 2) as stream:
            with pytest.raises(sortlast.InputError, match='"tetra" holds 4'):
                stream.publish_mesh(TETRAHEDRON, {"tetra": [[1, 2, 3, 4]]})
            # With the other rank missing, no step is drawn, and the third finds no room.
            stream.publish_nothing()
            stream.publish_nothing()
            waiting = pool.submit(stream.publish_nothing)
            live.kill()
            with pytest.raises(sortlast.ClusterError):
                waiting.result(60)
