"""The Python client of sortlast, a sort-last parallel renderer for GPU clusters."""

from ._cluster import Cluster, Picked, Viewer
from ._errors import ClusterError, GpuError, InputError, SortlastError, SortlastWarning, StorageError
from ._frame import Frame, VideoWriter
from ._launch import connect, launch
from ._scene import ROOT, Scene
from ._stream import Stream

__all__ = [
    "ROOT",
    "Cluster",
    "ClusterError",
    "Frame",
    "GpuError",
    "InputError",
    "Picked",
    "Scene",
    "SortlastError",
    "SortlastWarning",
    "StorageError",
    "Stream",
    "VideoWriter",
    "Viewer",
    "connect",
    "launch",
]
