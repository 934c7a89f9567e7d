import json
from pathlib import Path

import numpy as np
import pytest
from conftest import SQUARE, SQUARE_OBJ, TRIANGLES, VIEW, centre

import sortlast


def test_draws_edits_and_picks_a_mesh(cluster):
    node = cluster.scene.add_mesh(SQUARE, TRIANGLES, color="red", unlit=True, translate=np.array([0, 0.5, 0]))
    frame = cluster.render(**VIEW)
    assert (frame.pixels.shape, frame.pixels.dtype) == ((32, 48, 4), np.uint8)
    assert frame.pixels[[10, 22], 24].tolist() == [[255, 0, 0, 255], [0, 0, 0, 255]]
    picked = cluster.pick((21, 10), **VIEW)
    assert (picked.node, picked.primitive, picked.point[2]) == (node, 1, pytest.approx(0, abs=1e-3))
    assert cluster.pick((0, 0), **VIEW) is None
    cluster.scene.set(node, opacity=np.float32(0.5))
    assert centre(cluster.render(**VIEW)) == pytest.approx([128, 0, 0, 255], abs=1)
    cluster.scene.set(node, opacity=None)
    assert np.array_equal(cluster.render(**VIEW).pixels, frame.pixels)


@pytest.mark.parametrize("change", [np.asfortranarray, lambda array: array.astype(">i2"), np.ndarray.tolist])
def test_takes_any_layout_and_type(cluster, change):
    cluster.scene.add_mesh(change(SQUARE), change(TRIANGLES), colors=[[0.0, 1.0, 0.0]] * 4, unlit=True)
    assert centre(cluster.render(**VIEW)) == [0, 255, 0, 255]


def test_intersects_rays(cluster):
    node = cluster.scene.add_mesh(SQUARE, TRIANGLES)
    hit, miss = cluster.intersect([{"origin": np.array([x, 0, 3]), "direction": (0, 0, -1)} for x in (0.5, 2)])
    assert (hit["node"], hit["distance"], miss) == (node, pytest.approx(3), None)


def test_sends_a_large_array_in_parts(cluster, monkeypatch):
    monkeypatch.setattr("sortlast._connection._PART_BYTES", 7)
    cluster.scene.add_mesh(SQUARE * 3.0, TRIANGLES, scalars=[5, 5, 5, 5], scalar_name="heat")
    picked = cluster.pick((24, 16), **VIEW)
    assert (picked.array, picked.value) == ("heat", pytest.approx(5))
    assert cluster.scene.bounds()["max"] == pytest.approx([3, 3, 0], abs=1e-3)


def test_tells_the_primitive_from_the_indices(cluster):
    assert cluster.scene.inspect(cluster.scene.add_mesh(SQUARE, [[0, 1], [1, 2], [2, 3]], point_size=4))["lines"] == 3
    assert cluster.scene.inspect(cluster.scene.add_mesh(SQUARE, primitive="points"))["points"] == 4


def test_takes_a_volume_as_z_y_x_without_its_masked_values(cluster):
    samples = np.ma.masked_greater(np.arange(24).reshape(2, 3, 4), 20)
    volume = cluster.scene.inspect(cluster.scene.add_volume(samples, spacing=(1, 2, 3)))["volume"]
    assert (volume["dims"], volume["range"]) == ([4, 3, 2], [0, 20])


@pytest.mark.parametrize(
    "arguments, message",
    [
        (dict(positions=SQUARE.T), r'"positions" must have the shape \(n, 3\), and not \(3, 4\)'),
        (dict(positions=SQUARE * 1j), '"positions" must hold real numbers'),
        (dict(indices=TRIANGLES * 1.0), '"indices" must hold whole numbers'),
        (dict(indices=-TRIANGLES), '"indices" holds -3'),
        (dict(indices=TRIANGLES + 2**32), '"indices" holds 4294967299'),
        (dict(indices=TRIANGLES + 1), "The index 4 is past the last"),
        (dict(primitive="lines"), "make triangles, and not lines"),
        (dict(colors=np.full((4, 3), 255.0)), '"colors" of type float64 must run from 0 to 1'),
        (dict(scalars=[1, 2]), '"scalars" must have the shape'),
        (dict(opacity=float("nan")), '"opacity" must be finite'),
        (dict(color={1, 2}), '"color" cannot be a set'),
        (dict(colour="red"), 'did you mean "color"'),
    ],
)
def test_refuses_by_name(cluster, arguments, message):
    with pytest.raises(sortlast.InputError, match=message):
        cluster.scene.add_mesh(**{"positions": SQUARE, "indices": TRIANGLES, **arguments})
    assert len(cluster.scene.snapshot()["nodes"]) == 1


def test_finds_files_from_the_working_folder(cluster):
    Path("würfel 1.obj").write_text(SQUARE_OBJ)
    [first] = cluster.scene.open(Path("würfel 1.obj"), color="blue")
    group = cluster.scene.add({"children": [{"model": "würfel 1.obj"}]}, name="pair")
    cluster.scene.move(first, group)
    cluster.scene.save("saved.json")
    [pair] = json.loads(Path("saved.json").read_text())["nodes"]
    assert [child["model"] for child in pair["children"]] == ["würfel 1.obj"] * 2
    with pytest.raises(sortlast.InputError, match="missing.ply"):
        cluster.scene.open("missing.ply")


def test_warns_at_the_line_of_the_call(cluster):
    cluster.scene.add_mesh(SQUARE, TRIANGLES, parts={"Lid": {"visible": False}})
    with pytest.warns(sortlast.SortlastWarning, match="Lid") as caught:
        cluster.render(**VIEW)
    assert caught[-1].filename == __file__
