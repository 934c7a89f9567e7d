import os
import shlex
import time
from pathlib import Path

import numpy as np
import pytest

import sortlast

ROOT = Path(__file__).resolve().parents[2]
COMMAND = ["node", str(ROOT / "dist/cli/main.js")]
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
TRIANGLES = np.array([[0, 1, 2], [0, 2, 3]])
SQUARE_OBJ = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n"
VIEW = dict(size=(48, 32), camera={"position": (0, 0, 8), "target": (0, 0, 0)})

os.environ["SORTLAST_COMMAND"] = shlex.join(COMMAND)


def centre(frame):
    return frame.pixels[frame.height // 2, frame.width // 2].tolist()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.fixture(scope="session")
def temporary_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("temporary")


@pytest.fixture(scope="session")
def shared_cluster(temporary_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(temporary_folder))
        cluster = sortlast.launch(workers=2)
    with cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster, tmp_path, monkeypatch):
    """An empty scene on black, and a working folder other than the one that it was launched in."""
    monkeypatch.chdir(tmp_path)
    scene = shared_cluster.scene
    for node in scene.snapshot()["nodes"]:
        if node.get("parent") == sortlast.ROOT:
            scene.remove(node["id"])
    scene.configure(background="black")
    return shared_cluster
