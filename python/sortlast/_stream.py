"""In situ: one rank's end of a stream."""

import base64
import hmac
import json
import os
import secrets
import socket
import threading
import time as clock
import weakref
from typing import Literal, Optional
from urllib.parse import urlsplit

import zmq
from numpy.typing import ArrayLike

from ._connection import Connection
from ._errors import ClusterError, InputError, SortlastError
from ._pieces import Fields, pack_grid, pack_image, pack_mesh
from ._values import Json, Path, given, to_json

_POLL_MS = 100
_FILE_BYTES_MAX = 1 << 16


class _PieceServer:
    """Gives pieces to the workers that ask for them, while the simulation goes on. See proto/rank-link.ts."""

    def __init__(self, connection: Connection, coordinator: str) -> None:
        self.pieces: dict[int, bytes] = {}
        self._request_class, self._reply_class = connection.request_class, connection.reply_class
        self._token = secrets.token_urlsafe()
        self._stopping = threading.Event()
        # This finds the host's address on the route to the coordinator, and sends nothing.
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((urlsplit(coordinator).hostname, urlsplit(coordinator).port))
            own = probe.getsockname()[0]
        self._socket = router = zmq.Context.instance().socket(zmq.ROUTER)
        public_key, secret_key = zmq.curve_keypair()
        router.linger, router.maxmsgsize = 0, _FILE_BYTES_MAX
        router.curve_server, router.curve_secretkey = True, secret_key
        router.bind(f"tcp://{own}:*")
        endpoint = router.getsockopt_string(zmq.LAST_ENDPOINT)
        self.address = given(host=socket.gethostname(), endpoint=endpoint, server_key=public_key.decode())
        self.address["token"] = self._token
        self._thread = threading.Thread(target=self._serve, name="sortlast pieces", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if threading.current_thread() is not self._thread:
            self._thread.join()
        self.pieces.clear()

    def _serve(self) -> None:
        with self._socket as router:
            while not self._stopping.is_set():
                if not router.poll(_POLL_MS):
                    continue
                peer, header, *_ = router.recv_multipart()
                try:
                    request = self._request_class.FromString(header)
                except Exception:
                    continue
                is_allowed = hmac.compare_digest(request.client.encode(), self._token.encode())
                piece = self.pieces.get(request.id) if is_allowed else None
                reply = self._reply_class(id=request.id).SerializeToString()
                router.send_multipart([peer, reply, *([piece] if piece else [])], copy=False)


def _read_join_file(path: str) -> str:
    try:
        with open(path, "rb") as file:
            word = file.read(_FILE_BYTES_MAX).strip()
    except OSError as error:
        raise ClusterError(f"Cannot read the join file {path}: {error.strerror}.") from None
    if not word:
        raise ClusterError(f"The join file {path} is empty.")
    try:
        return str(json.loads(base64.urlsafe_b64decode(word + b"=="))["streams"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a join file of this version of sortlast.") from None


def _disconnect(connection: Connection, server: _PieceServer) -> None:
    server.stop()
    connection.drop()


def _open(path: str, settings: Json) -> tuple[Connection, _PieceServer]:
    address = _read_join_file(path)
    connection = Connection(address, path)
    try:
        server = _PieceServer(connection, json.loads(address)["endpoint"])
    except (OSError, zmq.ZMQError) as error:
        connection.drop()
        raise ClusterError(f"Cannot reach the cluster of {path}: {error}") from None
    try:
        connection.call("open", {**settings, **server.address})
    except BaseException:
        _disconnect(connection, server)
        raise
    return connection, server


class Stream:
    """Every rank opens it, publishes once for each step, and closes it. Arrays are copied before a call returns.

    If the renderer has gone, each call raises a `ClusterError` at once, and the simulation is free to go on.
    """

    def __init__(
        self,
        join_file: Path,
        name: str,
        rank: int = 0,
        rank_count: int = 1,
        *,
        when_busy: Literal["wait", "drop"] = "wait",
        timeout: float = 60,
    ) -> None:
        """Waits up to `timeout` seconds for the cluster to start."""
        settings = given(name=name, rank=rank, rank_count=rank_count, when_busy=when_busy)
        deadline = clock.monotonic() + timeout
        while True:
            try:
                self._connection, self._server = _open(os.fspath(join_file), settings)
                break
            except ClusterError:
                if clock.monotonic() >= deadline:
                    raise
                clock.sleep(_POLL_MS / 1000)
        self._step = 0
        self._end = weakref.finalize(self, _disconnect, self._connection, self._server)
        self._cause = "The stream has been closed."

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, kind: object, error: Optional[BaseException], traceback: object) -> None:
        if error is None:
            self.close()
        else:
            self._end()

    def publish_image(
        self,
        point_data: Fields = None,
        *,
        cell_data: Fields = None,
        offset: ArrayLike = (0, 0, 0),
        origin: ArrayLike = (0, 0, 0),
        spacing: ArrayLike = (1, 1, 1),
        time: Optional[float] = None,
    ) -> None:
        """A box of a uniform grid, in arrays of `[z, y, x]`. `offset` is the x, y and z index of its first point."""
        self._publish("image", pack_image(point_data, cell_data, offset, origin, spacing), time)

    def publish_grid(
        self, positions: ArrayLike, point_data: Fields = None, *, cell_data: Fields = None, time: Optional[float] = None
    ) -> None:
        """A curvilinear grid, with `positions[z, y, x]` as three coordinates."""
        self._publish("mesh", pack_grid(positions, point_data, cell_data), time)

    def publish_mesh(
        self,
        positions: ArrayLike,
        cells: Fields,
        point_data: Fields = None,
        *,
        cell_data: Fields = None,
        time: Optional[float] = None,
    ) -> None:
        """`cells` has the rows of indices of each kind, such as `{"tetra": rows}`. Cell arrays follow that order."""
        self._publish("mesh", pack_mesh(positions, cells, point_data, cell_data), time)

    def publish_nothing(self, *, time: Optional[float] = None) -> None:
        self._publish("mesh", None, time)

    def close(self) -> None:
        """Waits until all steps have been drawn, or the renderer has gone."""
        try:
            if self._end.alive:
                self._connection.call("close", {"stepCount": self._step})
        except SortlastError:
            pass
        finally:
            self._end()

    def _publish(self, kind: str, piece: Optional[bytes], time: Optional[float]) -> None:
        if not self._end.alive:
            raise ClusterError(self._cause)
        shown_time = self._step if time is None else to_json(time, "time")
        if not isinstance(shown_time, (int, float)):
            raise InputError(f'"time" must be a number, and not a {type(time).__name__}.')
        pieces, parameters = self._server.pieces, given(step=self._step, time=shown_time)
        if piece:
            parameters["piece"] = {"kind": kind, "bytes": len(piece)}
            pieces[self._step] = piece
        try:
            kept = self._connection.call("publish", parameters)
        except BaseException as error:
            self._cause = str(error) or "The stream was interrupted."
            self._end()
            raise
        self._step += 1
        for step in pieces.keys() - kept:
            del pieces[step]
