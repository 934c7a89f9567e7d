import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from conftest import COMMAND, ROOT, SQUARE, SQUARE_OBJ, TRIANGLES, VIEW, centre, has_ended, wait_until

import sortlast


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[1])


def test_ctrl_c_interrupts_a_call(cluster):
    cluster.scene.add_mesh(SQUARE, TRIANGLES, color="red", unlit=True)
    cluster.ready()
    server = parent_of(cluster.stats()["workers"][0]["pid"])
    assert os.getpgid(server) != os.getpgid(0)
    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.kill(server, signal.SIGSTOP)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            cluster.render(size=(8, 8))
    finally:
        os.kill(server, signal.SIGCONT)
    frame = cluster.render(**VIEW)
    assert (frame.width, centre(frame)) == (48, [255, 0, 0, 255])


def test_nothing_outlives_a_killed_interpreter_that_has_forked(tmp_path):
    program = """
import os, sys, sortlast
cluster = sortlast.launch(workers=1)
cluster.ready()
pid = cluster.stats()["workers"][0]["pid"]
if os.fork() == 0:
    print(pid, flush=True)
sys.stdin.read()
"""
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python"), "TMPDIR": str(tmp_path)}
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], env=environment, **pipes) as interpreter:
        worker = int(interpreter.stdout.readline())
        server = parent_of(worker)
        interpreter.kill()
        wait_until(lambda: has_ended(worker) and has_ended(server))
    assert list(tmp_path.glob("sortlast-*")) == []


def test_a_killed_server_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with sortlast.launch(workers=1) as cluster:
        cluster.ready()
        os.kill(parent_of(cluster.stats()["workers"][0]["pid"]), signal.SIGKILL)
        for _ in range(2):
            with pytest.raises(sortlast.ClusterError, match="has ended"):
                cluster.render()
    with pytest.raises(sortlast.ClusterError, match="has been closed"):
        cluster.render()


def test_says_why_it_cannot_launch(monkeypatch):
    with pytest.raises(sortlast.InputError, match="workers"):
        sortlast.launch(workers=0)
    monkeypatch.setenv("SORTLAST_COMMAND", "/nowhere/sortlast")
    with pytest.raises(sortlast.ClusterError, match="SORTLAST_COMMAND"):
        sortlast.launch()


@pytest.mark.parametrize("options", [[], ["--address", "127.0.0.1"]])
def test_connects_to_serve(tmp_path, options):
    (tmp_path / "square.obj").write_text(SQUARE_OBJ)
    file = tmp_path / "run.connect"
    command = [*COMMAND, "serve", "square.obj", "--connect-file", file, *options]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            assert file.stat().st_mode & 0o777 == 0o600
            assert ("serverKey" in json.loads(file.read_text())) == bool(options)
            with sortlast.connect(file) as first:
                first.scene.set(sortlast.ROOT, color="blue", unlit=True)
            second = sortlast.connect(file)
            assert centre(second.render(**VIEW)) == [0, 0, 255, 255]

            address = json.loads(file.read_text())
            wrong = {"serverKey": address["keys"]["publicKey"]} if options else {"password": "wrong"}
            (tmp_path / "wrong.connect").write_text(json.dumps({**address, **wrong}))
            with pytest.raises(sortlast.ClusterError, match="refused"):
                sortlast.connect(tmp_path / "wrong.connect")
        finally:
            server.terminate()
    assert (server.returncode, file.exists()) == (0, False)
    with pytest.raises(sortlast.ClusterError, match="has ended"):
        second.render()
    second.close()
