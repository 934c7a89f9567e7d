"""Calls the library over ZeroMQ, in the messages of proto/rpc.proto."""

import base64
import json
import os
import sys
import threading
import uuid
import warnings
import weakref
from types import FrameType
from typing import Any, Callable, Mapping, NamedTuple, Optional

import numpy as np
import zmq
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from ._errors import ClusterError, InputError, SortlastWarning, restore_error
from ._process import ServerProcess
from ._values import Array, Json, to_json

PROTOCOL = 1
Listener = Callable[[Json], None]

_PART_BYTES = 1 << 28
_TIMEOUT_MS = 10_000
# Some systems do not interrupt a wait for Ctrl-C, so no single wait is longer than this.
_POLL_MS = 200


class Result(NamedTuple):
    value: Any
    data: Array


def _parse_address(text: str, origin: str) -> Json:
    try:
        address: Json = json.loads(text)
        protocol = address["sortlastProtocol"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{origin} was not written by sortlast for a client to connect with.") from None
    if protocol != PROTOCOL:
        raise ClusterError("The sortlast command and the Python package are of different versions. Install both anew.")
    return address


def _load_messages(schema: str) -> list[Any]:
    """The classes of a request and a reply, made from the server's own compiled schema."""
    pool = descriptor_pool.DescriptorPool()
    for file in getattr(descriptor_pb2, "FileDescriptorSet").FromString(base64.b64decode(schema)).file:
        pool.AddSerializedFile(file.SerializeToString())
    # Protobuf 4.22 brought the first of these, and 6 removed the second.
    make = getattr(message_factory, "GetMessageClass", None) or message_factory.MessageFactory(pool).GetPrototype
    return [make(pool.FindMessageTypeByName(name)) for name in ("RpcRequest", "RpcReply")]


def _warn(message: str) -> None:
    """Blames the line of the user's program that called this package."""
    frame: Optional[FrameType] = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SortlastWarning, stacklevel=level)


class _Socket:
    """One guarded connection, which reports when the server has gone."""

    def __init__(self, address: Json) -> None:
        self.dealer = dealer = zmq.Context.instance().socket(zmq.DEALER)
        dealer.linger = dealer.sndhwm = dealer.rcvhwm = 0
        if "password" in address:
            dealer.plain_username, dealer.plain_password = b"client", address["password"].encode()
        else:
            dealer.curve_serverkey = address["serverKey"].encode()
            dealer.curve_publickey = address["keys"]["publicKey"].encode()
            dealer.curve_secretkey = address["keys"]["secretKey"].encode()
            dealer.ipv6 = "[" in address["endpoint"]
            dealer.heartbeat_ivl = 1000
            dealer.connect_timeout = dealer.heartbeat_timeout = _TIMEOUT_MS
        self._monitor = dealer.get_monitor_socket(
            zmq.EVENT_DISCONNECTED | zmq.EVENT_CONNECT_RETRIED, f"inproc://sortlast-{uuid.uuid4()}"
        )
        self._poller = zmq.Poller()
        for socket in (dealer, self._monitor):
            self._poller.register(socket, zmq.POLLIN)
        dealer.connect(address["endpoint"])

    def send(self, parts: list[Any]) -> None:
        try:
            self.dealer.send_multipart(parts, zmq.NOBLOCK)
        except zmq.Again:
            raise ClusterError("The cluster has refused the connection.") from None

    def receive(self) -> list[Any]:
        while True:
            ready = dict(self._poller.poll(_POLL_MS))
            if self.dealer in ready:
                return list(self.dealer.recv_multipart(copy=False))
            if ready:
                raise ClusterError("The cluster has ended, cannot be reached, or has refused the connection.")

    def close(self) -> None:
        self.dealer.disable_monitor()
        self._monitor.close(0)
        self.dealer.close()


def _end(pid: int, sockets: list[_Socket], server: Optional[ServerProcess]) -> None:
    if pid != os.getpid():
        return
    while sockets:
        sockets.pop().close()
    if server:
        server.close()


class Connection:
    """Makes one call at a time, from any thread. It closes when it is collected, and when the interpreter exits."""

    def __init__(
        self, text: str, origin: str, on_event: Optional[Listener] = None, server: Optional[ServerProcess] = None
    ) -> None:
        self.owns_server = server is not None
        self._address = _parse_address(text, origin)
        self.request_class, self.reply_class = _load_messages(self._address["schema"])
        self._on_event = on_event
        self._client = uuid.uuid4().hex
        self._call_count = 0
        self._lock = threading.RLock()
        self._is_waiting = False
        self._is_reachable = False
        self._pid = os.getpid()
        # A list, so that the finalizer finds a socket that has replaced the first.
        self._sockets = [_Socket(self._address)]
        self._finalizer = weakref.finalize(self, _end, self._pid, self._sockets, server)
        self._server = server

    @classmethod
    def to_new_server(cls, on_event: Optional[Listener] = None) -> "Connection":
        server = ServerProcess()
        try:
            return cls(server.read_address(), "The command's output", on_event, server)
        except BaseException:
            server.close()
            raise

    @property
    def is_open(self) -> bool:
        return self._finalizer.alive and self._pid == os.getpid()

    def call(self, method: str, parameters: Optional[Json] = None, arrays: Optional[Mapping[str, Array]] = None) -> Any:
        return self.call_for_bytes(method, parameters, arrays).value

    def call_for_bytes(
        self, method: str, parameters: Optional[Json] = None, arrays: Optional[Mapping[str, Array]] = None
    ) -> Result:
        text = json.dumps(to_json(parameters or {}, method))
        request = self.request_class(client=self._client, method=method, parameters=text)
        parts: list[Array] = []
        for name, array in (arrays or {}).items():
            data = array.reshape(-1).view(np.uint8)
            starts = range(0, len(data), _PART_BYTES)
            request.arrays.add(name=name, type=array.dtype.name, parts=len(starts))
            parts += [data[start:][:_PART_BYTES] for start in starts]
        with self._lock:
            reply, received = self._exchange(request, parts)
        if reply.error:
            raise restore_error(reply.error, reply.message)
        return Result(json.loads(reply.value), np.frombuffer(received[0].buffer if received else b"", np.uint8))

    def release(self, method: str, handle: Optional[int] = None) -> None:
        """Closes something on the server, unless that has gone."""
        # The garbage collector may end a film in the middle of another call. It then stays until the client leaves.
        with self._lock:
            if self.is_open and self._is_reachable and not self._is_waiting:
                try:
                    self.call(method, {"handle": handle})
                except ClusterError:
                    pass

    def close(self) -> None:
        if self._server and self.is_open:
            # This also ends a call that another thread is waiting for.
            self._server.close_pipes()
        else:
            self.release("leave")
        self.drop()

    def drop(self) -> None:
        """Closes the connection without a word to the server."""
        with self._lock:
            self._finalizer()

    def _exchange(self, request: Any, parts: list[Array]) -> tuple[Any, list[Any]]:
        if not self.is_open:
            raise ClusterError("The cluster has been closed, or belongs to the process that this one was forked from.")
        if self._is_waiting:
            raise InputError("A listener cannot call the cluster, which is in the middle of another call.")
        request.id = self._call_count = self._call_count + 1
        try:
            self._is_waiting = True
            self._sockets[0].send([request.SerializeToString(), *parts])
            while True:
                header, *received = self._sockets[0].receive()
                reply = self.reply_class.FromString(header.bytes)
                if reply.id == request.id:
                    self._is_reachable = True
                    return reply, received
                if reply.id == 0:
                    self._report(json.loads(reply.value))
        except BaseException as error:
            self._is_reachable = not isinstance(error, ClusterError)
            self._cancel(request.id)
            raise
        finally:
            self._is_waiting = False

    def _cancel(self, call: int) -> None:
        """Ctrl-C may have come between two parts of a message, so the socket is replaced."""
        if self._sockets:
            old, self._sockets[0] = self._sockets[0], _Socket(self._address)
            old.close()
            self._sockets[0].send([self.request_class(client=self._client, id=call).SerializeToString()])

    def _report(self, event: Json) -> None:
        if self._on_event:
            self._on_event(event)
        elif event["kind"] in ("warning", "lost"):
            _warn(event["message"])
