"""The library's errors, under the same names."""


class SortlastError(Exception):
    """The base of every error that sortlast raises on purpose."""


class InputError(SortlastError, ValueError):
    """A wrong option or array, or a broken config, scene or model."""


class GpuError(SortlastError):
    """No usable driver, or a device that failed."""


class ClusterError(SortlastError):
    """Workers could not start, too many were lost, or the cluster has ended."""


class StorageError(SortlastError):
    """The cache or an output file could not be written."""


class SortlastWarning(UserWarning):
    """Something was passed over, a worker was lost, or the driver is software."""


_CLASSES = {
    "InputError": InputError,
    "GpuError": GpuError,
    "GpuOutOfMemoryError": GpuError,
    "ClusterError": ClusterError,
    "StorageError": StorageError,
}


def restore_error(name: str, message: str) -> SortlastError:
    return _CLASSES.get(name, SortlastError)(message)
