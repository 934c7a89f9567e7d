"""Turns a VTK or PyVista data set into bytes, with the user's own VTK."""

from typing import Any, Optional
from xml.etree import ElementTree

import numpy as np

from ._errors import InputError
from ._values import Array

_EXTENSIONS = {
    "ImageData": "vti",
    "RectilinearGrid": "vtr",
    "StructuredGrid": "vts",
    "PolyData": "vtp",
    "UnstructuredGrid": "vtu",
}


def serialize(dataset: Any) -> dict[str, Array]:
    """VTK XML files by name. The first is the data set, and any others are its blocks."""
    if not hasattr(dataset, "IsA") or not dataset.IsA("vtkDataObject"):
        raise InputError(f'"dataset" must be a VTK or PyVista data set, and not a {type(dataset).__name__}.')
    files: dict[str, bytes] = {}
    if dataset.IsA("vtkDataSet"):
        _write_leaf(dataset, files)
    else:
        root = ElementTree.Element("VTKFile", type="vtkMultiBlockDataSet", version="1.0")
        _write_blocks(dataset, ElementTree.SubElement(root, "vtkMultiBlockDataSet"), files)
        files = {f"{len(files)}.vtm": ElementTree.tostring(root), **files}
    return {name: np.frombuffer(data, np.uint8) for name, data in files.items()}


def _list_children(dataset: Any) -> list[tuple[Optional[str], Any]]:
    if dataset.IsA("vtkPartitionedDataSet") or dataset.IsA("vtkMultiPieceDataSet"):
        count = dataset.GetNumberOfPartitions()
        return [(f"piece {index}", dataset.GetPartition(index)) for index in range(count)]
    if dataset.IsA("vtkMultiBlockDataSet"):
        children = map(dataset.GetBlock, range(dataset.GetNumberOfBlocks()))
    elif dataset.IsA("vtkPartitionedDataSetCollection"):
        children = map(dataset.GetPartitionedDataSet, range(dataset.GetNumberOfPartitionedDataSets()))
    else:
        raise InputError(f'"dataset" cannot be a {dataset.GetClassName()}. Save it, and open the file.')
    return [
        (dataset.GetMetaData(index).Get(dataset.NAME()) if dataset.HasMetaData(index) else None, child)
        for index, child in enumerate(children)
    ]


def _write_blocks(dataset: Any, parent: ElementTree.Element, files: dict[str, bytes]) -> None:
    for index, (name, child) in enumerate(_list_children(dataset)):
        attributes = {"index": str(index), **({"name": name} if name else {})}
        if child is None:
            continue
        if child.IsA("vtkDataSet"):
            ElementTree.SubElement(parent, "DataSet", attributes, file=_write_leaf(child, files))
        else:
            _write_blocks(child, ElementTree.SubElement(parent, "Block", attributes), files)


def _write_leaf(dataset: Any, files: dict[str, bytes]) -> str:
    from vtkmodules import vtkFiltersCore, vtkIOXML

    kind = next((kind for kind in _EXTENSIONS if dataset.IsA(f"vtk{kind}")), None)
    if kind is None:
        converter = vtkFiltersCore.vtkAppendFilter()
        converter.AddInputData(dataset)
        converter.Update()
        dataset, kind = converter.GetOutput(), "UnstructuredGrid"
    writer = getattr(vtkIOXML, f"vtkXML{kind}Writer")()
    writer.SetInputData(dataset)
    writer.SetCompressorTypeToNone()
    writer.SetHeaderTypeToUInt64()
    writer.EncodeAppendedDataOff()
    writer.WriteToOutputStringOn()
    if not writer.Write():
        raise InputError(f'VTK cannot write this {dataset.GetClassName()} in "dataset".')
    # VTK gives text if the bytes happen to be UTF-8.
    output = writer.GetOutputString()
    name = f"{len(files)}.{_EXTENSIONS[kind]}"
    files[name] = output.encode() if isinstance(output, str) else output
    return name
