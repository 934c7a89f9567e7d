import numpy as np
import pytest
from conftest import VIEW, centre

import sortlast

pytest.importorskip("vtkmodules", reason="VTK is not installed")
from vtkmodules import vtkCommonDataModel, vtkFiltersCore, vtkFiltersSources  # noqa: E402
from vtkmodules.util.numpy_support import numpy_to_vtk  # noqa: E402


def output_of(algorithm):
    algorithm.Update()
    return algorithm.GetOutput()


def make_image():
    """A cube from -1 to 1, whose array is z."""
    image = vtkCommonDataModel.vtkImageData()
    image.SetDimensions(3, 3, 3)
    image.SetOrigin(-1, -1, -1)
    values = numpy_to_vtk(np.repeat([-1.0, 0.0, 1.0], 9), deep=True)
    values.SetName("height")
    image.GetPointData().AddArray(values)
    return image


def make_unstructured():
    converter = vtkFiltersCore.vtkAppendFilter()
    converter.AddInputData(make_image())
    return output_of(converter)


@pytest.mark.parametrize("make", [make_image, make_unstructured])
def test_looks_inside_a_grid(cluster, make):
    node = cluster.scene.add_dataset(make(), isosurface={"array": "height", "values": [0.25]})
    assert cluster.pick((24, 16), **VIEW).point[2] == pytest.approx(0.25, abs=1e-3)
    cluster.scene.set(node, isosurface={"array": "height", "values": [-0.5]})
    assert cluster.pick((24, 16), **VIEW).point[2] == pytest.approx(-0.5, abs=1e-3)


def test_keeps_the_names_of_blocks(cluster):
    blocks = vtkCommonDataModel.vtkMultiBlockDataSet()
    blocks.SetBlock(1, output_of(vtkFiltersSources.vtkCubeSource()))
    blocks.GetMetaData(1).Set(blocks.NAME(), "<Tür>")
    node = cluster.scene.add_dataset(blocks)
    cluster.scene.set_part(node, "<Tür>", color="lime", unlit=True)
    assert cluster.pick((24, 16), **VIEW).part == "<Tür>"
    assert centre(cluster.render(**VIEW)) == [0, 255, 0, 255]


def test_keeps_a_copy_only_while_it_is_shown(cluster, temporary_folder):
    node = cluster.scene.add_dataset(make_image(), array="height")
    assert cluster.scene.inspect(node)["volume"]["dims"] == [3, 3, 3]
    with pytest.raises(sortlast.InputError, match="has no file to name"):
        cluster.scene.save("scene.json")
    with pytest.raises(sortlast.InputError, match="^the data set: .*depth"):
        cluster.scene.add_dataset(make_image(), array="depth")
    assert len(list(temporary_folder.glob("sortlast-data-*"))) == 1
    cluster.scene.remove(node)
    assert list(temporary_folder.glob("sortlast-data-*")) == []
