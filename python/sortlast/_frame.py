"""Finished pictures, and videos of them."""

import os
import weakref
from contextlib import closing, contextmanager
from types import TracebackType
from typing import Iterator, Literal, Optional

import numpy as np
from numpy.typing import NDArray

from ._connection import Connection, Result
from ._errors import InputError
from ._values import Array, Json, Path, check_array, convert, given


class Frame:
    """A finished picture. It shows itself in a notebook, and stays usable after its cluster has closed."""

    def __init__(self, connection: Connection, result: Result) -> None:
        facts, data = result
        self.index: int = facts["index"]
        self.width: int = facts["width"]
        self.height: int = facts["height"]
        self.camera: Json = facts["camera"]
        self.step: int = facts["step"]
        self.time: Optional[float] = facts.get("time")
        self.quality: Json = facts["quality"]
        self.pictures: Json = {picture["name"]: picture["rect"] for picture in facts["pictures"]}
        """Where each destination channel lies, by its name."""
        self.pixels: NDArray[np.uint8] = data.reshape(self.height, self.width, 4)
        """Height x width x 4: RGBA with straight alpha, from the top row."""
        self._is_opaque: bool = facts["isOpaque"]
        # A notebook keeps the frames that it has shown, and they must not keep the workers running.
        self._connection = weakref.ref(connection)

    def __repr__(self) -> str:
        return f"<sortlast.Frame {self.index}, {self.width}x{self.height}>"

    def _repr_png_(self) -> bytes:
        return self.encode()

    def encode(self, format: Literal["png", "jpeg", "webp", "tiff"] = "png", *, picture: Optional[str] = None) -> bytes:
        """The bytes of a picture file. `picture` takes one destination channel alone."""
        shape, arrays = self._describe(picture)
        with self._encoder(may_be_remote=True) as encoder:
            return encoder.call_for_bytes("encodeFrame", {**shape, "format": format}, arrays).data.tobytes()

    def save(self, path: Path, *, picture: Optional[str] = None) -> None:
        """Writes a PNG, JPEG, WebP or TIFF file on this host, as the name says."""
        shape, arrays = self._describe(picture)
        with self._encoder() as encoder:
            encoder.call("saveFrame", {**shape, "path": os.path.abspath(path)}, arrays)

    def _describe(self, picture: Optional[str]) -> tuple[Json, dict[str, Array]]:
        if picture is not None and picture not in self.pictures:
            raise InputError(f'The frame has no picture "{picture}".')
        rect = None if picture is None else self.pictures[picture]
        pixels = convert(check_array("pixels", self.pixels, (self.height, self.width, 4), whole=True), "uint8")
        return given(width=self.width, height=self.height, is_opaque=self._is_opaque, rect=rect), {"pixels": pixels}

    @contextmanager
    def _encoder(self, may_be_remote: bool = False) -> Iterator[Connection]:
        """The cluster's own process if it will do, and otherwise one that has no workers."""
        own = self._connection()
        if own and own.is_open and (own.owns_server or may_be_remote):
            yield own
        else:
            with closing(Connection.to_new_server()) as temporary:
                yield temporary


class VideoWriter:
    """Writes an `.mp4` or `.webm` file, which appears at the end of a `with` block unless that raises an error."""

    def __init__(self, path: Path, *, rate: Optional[float] = None, picture: Optional[str] = None) -> None:
        self._picture = picture
        self._connection = Connection.to_new_server()
        try:
            self._handle = self._connection.call("openVideo", given(path=os.path.abspath(path), rate=rate))
        except BaseException:
            self.discard()
            raise

    def add(self, frame: Frame) -> None:
        if not isinstance(frame, Frame):
            raise InputError(f'"frame" must be a Frame, and not a {type(frame).__name__}.')
        shape, arrays = frame._describe(self._picture)
        self._connection.call("addToVideo", {**shape, "handle": self._handle}, arrays)

    def finish(self) -> None:
        with closing(self._connection):
            self._connection.call("finishVideo", {"handle": self._handle})

    def discard(self) -> None:
        """Leaves any older file as it was."""
        self._connection.close()

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, kind: object, error: Optional[BaseException], traceback: Optional[TracebackType]) -> None:
        if error is None and self._connection.is_open:
            self.finish()
        else:
            self.discard()
