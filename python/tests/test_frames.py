import struct
import subprocess
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, SQUARE, SQUARE_OBJ, TRIANGLES, VIEW, centre

import sortlast


def test_saves_the_picture_that_the_command_draws(cluster):
    Path("square.obj").write_text(SQUARE_OBJ)
    cluster.scene.open("square.obj", opacity=0.5)
    frame = cluster.render(size=(48, 32), view="iso", background="white")
    frame.save("python.png")
    options = "--opacity 0.5 --size 48x32 --view iso --background white --out command.png".split()
    subprocess.run([*COMMAND, "render", "square.obj", *options], check=True, capture_output=True)
    assert Path("python.png").read_bytes() == Path("command.png").read_bytes() == frame._repr_png_()
    assert struct.unpack(">II", frame.encode()[16:24]) == (48, 32)
    assert frame.encode("jpeg")[:2] == b"\xff\xd8"
    Path("link.png").symlink_to("square.obj")
    with pytest.raises(sortlast.InputError):
        frame.save("link.png")
    assert Path("square.obj").read_text() == SQUARE_OBJ


def test_plays_a_film_of_steps(cluster):
    for step in range(3):
        Path(f"step_{step}.obj").write_text(SQUARE_OBJ.replace(" 0\n", f" {step}\n"))
    cluster.scene.open("step_%d.obj")
    assert cluster.scene.step_count == 3
    film = cluster.frames(
        size=(48, 32),
        camera=lambda index: {"position": (0, 0, 8 + index), "target": (0, 0, 0)},
        skip=lambda index: index == 1,
    )
    assert [(frame.index, frame.step, frame.camera["position"][2]) for frame in film] == [(0, 0, 8), (2, 2, 10)]


def test_goes_on_after_a_film_is_left(cluster):
    cluster.scene.add_mesh(SQUARE, TRIANGLES, color="red", unlit=True)
    for first in cluster.frames(count=10**6, orbit=1, **VIEW):
        break
    assert centre(first) == [255, 0, 0, 255]
    assert np.array_equal(cluster.render(**VIEW).pixels, first.pixels)


def test_keeps_an_older_video_after_an_error(cluster):
    Path("film.mp4").write_text("older")
    with pytest.raises(sortlast.InputError, match="one size"), sortlast.VideoWriter("film.mp4") as video:
        video.add(cluster.render(size=(48, 32)))
        video.add(cluster.render(size=(32, 32)))
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("film.mp4", "older")]


def test_reconfigures(cluster):
    cluster.reconfigure(compositing="gather")
    assert cluster.setup["compositing"] == "gather"
    cluster.reconfigure(compositing=None)
    with pytest.raises(sortlast.InputError, match="size"):
        cluster.render(size=(0, 10))


def test_serves_a_viewer_that_a_notebook_may_frame(cluster):
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    viewer = cluster.viewer()
    assert viewer.url.startswith("http://127.0.0.1:")
    assert f'<iframe src="{viewer.url}"' in viewer._repr_html_()
    with fetch(viewer.url) as page:
        assert "frame-ancestors" not in page.headers["Content-Security-Policy"]
    with pytest.raises(OSError, match="401"):
        fetch(viewer.url.split("?")[0])
    viewer.close()
    with pytest.raises(OSError, match="refused"):
        fetch(viewer.url)
