"""The two ways to a cluster."""

import os
from typing import Any, Mapping, Optional, Sequence, Union

from ._cluster import Cluster
from ._connection import Connection, Listener
from ._errors import InputError
from ._values import Json, Path, given, list_paths

_ADDRESS_CHARACTERS_MAX = 1 << 16


def _open_cluster(connection: Connection, method: str, parameters: Optional[Json] = None) -> Cluster:
    try:
        connection.call(method, parameters)
    except BaseException:
        connection.close()
        raise
    return Cluster(connection)


def launch(
    inputs: Union[Path, Sequence[Path]] = (),
    *,
    style: Optional[Mapping[str, Any]] = None,
    workers: Optional[int] = None,
    hosts: Optional[Sequence[str]] = None,
    config: Optional[Path] = None,
    local: Optional[bool] = None,
    layout: Optional[str] = None,
    transparency: Optional[str] = None,
    compositing: Optional[str] = None,
    pin: Optional[bool] = None,
    memory_mb: Optional[float] = None,
    fps: Optional[float] = None,
    launcher: Optional[str] = None,
    worker_command: Optional[Sequence[str]] = None,
    listen: Optional[str] = None,
    join_file: Optional[Path] = None,
    plain_tiles: Optional[bool] = None,
    allow_code: Optional[bool] = None,
    allow_paths: Optional[Sequence[Path]] = None,
    detail: Optional[bool] = None,
    cache_folder: Optional[Path] = None,
    on_event: Optional[Listener] = None,
) -> Cluster:
    """Starts workers that draw the given files, or an empty scene. They end with the interpreter at the latest."""
    # Text such as "false" would count as true.
    switches = given(local=local, pin=pin, plain_tiles=plain_tiles, allow_code=allow_code, detail=detail)
    for name, value in switches.items():
        if value not in (True, False):
            raise InputError(f'"{name}" must be True or False, and not {value!r}.')
    options = given(
        style=style and given(**style),
        workers=workers,
        hosts=hosts,
        config=config,
        layout=layout,
        transparency=transparency,
        compositing=compositing,
        memory_mb=memory_mb,
        fps=fps,
        launcher=launcher,
        worker_command=worker_command,
        listen=listen,
        join_file=join_file,
        allow_paths=allow_paths and list_paths(allow_paths, "allow_paths"),
        cache_folder=cache_folder,
    )
    parameters = {"inputs": list_paths(inputs, "inputs"), "options": {**options, **switches}}
    return _open_cluster(Connection.to_new_server(on_event), "launch", parameters)


def connect(connect_file: Path, *, on_event: Optional[Listener] = None) -> Cluster:
    """Uses the running cluster of `sortlast serve --connect-file FILE`."""
    name = os.fspath(connect_file)
    try:
        with open(name, encoding="utf-8", errors="replace") as file:
            text = file.read(_ADDRESS_CHARACTERS_MAX)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    return _open_cluster(Connection(text, name, on_event), "setup")
