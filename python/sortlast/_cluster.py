"""Running workers, and the scene that they draw."""

import html
import os
from dataclasses import dataclass
from typing import Any, Callable, Generator, Literal, Mapping, Optional, Sequence, Union, cast

from ._connection import Connection
from ._errors import InputError
from ._frame import Frame
from ._scene import Scene
from ._values import Json, Path, camel_keys, check_array, convert, given, to_json

Camera = Mapping[str, Any]
Color = Union[str, Sequence[float]]
Size = tuple[int, int]
View = Literal["iso", "front", "back", "left", "right", "top", "bottom"]


@dataclass(frozen=True)
class Picked:
    """The nearest surface in a pixel."""

    node: str
    primitive: int
    point: tuple[float, float, float]
    part: Optional[str] = None
    part_path: Optional[str] = None
    array: Optional[str] = None
    value: Optional[float] = None


class Viewer:
    """The live page of a cluster. It shows itself in a notebook. Whoever has `url` can see and edit the scene."""

    def __init__(self, connection: Connection, options: Json, height: int) -> None:
        self._height = int(height)
        opened = connection.call("openViewer", options)
        self.url: str = opened["url"]
        self._handle = opened["handle"]
        self._connection = connection

    def __repr__(self) -> str:
        return f"<sortlast.Viewer at {self.url}>"

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {self._height}px; border: 0"
        return f'<iframe src="{html.escape(self.url)}" title="sortlast" style="{style}" allowfullscreen></iframe>'

    def close(self) -> None:
        self._connection.release("closeViewer", self._handle)


class Cluster:
    """`launch` and `connect` make one. Its calls wait for their results, and Ctrl-C interrupts them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.scene = Scene(connection)

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def render(
        self,
        *,
        size: Optional[Size] = None,
        view: Optional[View] = None,
        camera: Optional[Camera] = None,
        background: Optional[Color] = None,
        samples: Optional[int] = None,
        pixel_ratio: Optional[float] = None,
        orbit: Optional[float] = None,
        frame: Optional[float] = None,
        step: Optional[int] = None,
        moving: bool = False,
        tint: bool = False,
    ) -> Frame:
        """Draws the scene as it is now."""
        options = given(size=size, view=view, camera=camera, background=background, samples=samples)
        options.update(given(pixel_ratio=pixel_ratio, orbit=orbit, frame=frame, step=step))
        options.update(moving=bool(moving), tint=bool(tint))
        return Frame(self._connection, self._connection.call_for_bytes("render", options))

    def frames(
        self,
        *,
        count: Optional[int] = None,
        skip: Optional[Callable[[int], bool]] = None,
        size: Optional[Size] = None,
        view: Optional[View] = None,
        camera: Union[Camera, Callable[[int], Camera], None] = None,
        background: Optional[Color] = None,
        samples: Optional[int] = None,
        pixel_ratio: Optional[float] = None,
        orbit: Optional[float] = None,
        step: Optional[int] = None,
        tint: bool = False,
    ) -> Generator[Frame, None, None]:
        """The frames of a film in order. While one is being used, the next are drawn and later steps are read."""
        length = self._connection.call("filmLength") if count is None else to_json(count, "count")
        # The length of a stream is not known.
        if length is None and (skip or callable(camera)):
            raise InputError('With a stream, a function for "camera" or "skip" needs a "count".')
        if length is not None and (not isinstance(length, int) or length < 0):
            raise InputError(f'"count" must be a whole number, 0 or more, and not {count!r}.')
        options = given(count=length, size=size, view=view, background=background, samples=samples)
        options.update(given(pixel_ratio=pixel_ratio, orbit=orbit, step=step, tint=bool(tint)))
        indices = range(length or 0)
        options.update({"cameras": list(map(camera, indices))} if callable(camera) else given(camera=camera))
        if skip:
            options["skipped"] = [index for index in indices if skip(index)]
        handle = self._connection.call("openFilm", options)
        try:
            while (result := self._connection.call_for_bytes("nextFrame", {"handle": handle})).value:
                yield Frame(self._connection, result)
        finally:
            self._connection.release("closeFilm", handle)

    def pick(
        self,
        pixel: tuple[float, float],
        *,
        size: Optional[Size] = None,
        view: Optional[View] = None,
        camera: Optional[Camera] = None,
        orbit: Optional[float] = None,
        frame: Optional[float] = None,
        step: Optional[int] = None,
    ) -> Optional[Picked]:
        """The nearest surface at x and y of the picture that `render` would give, counted from its top left."""
        options = given(size=size, view=view, camera=camera, orbit=orbit, frame=frame, step=step)
        options["pixel"] = convert(check_array("pixel", pixel, (2,)), "float64")
        found = self._connection.call("pick", options)
        if found is None:
            return None
        x, y, z = found["point"]
        details = [found.get(key) for key in ("part", "partPath", "array", "value")]
        return Picked(found["node"], found["primitive"], (x, y, z), *details)

    def intersect(self, rays: Sequence[Mapping[str, Any]], *, step: Optional[int] = None) -> list[Optional[Json]]:
        """The nearest triangle along each ray, which is a dict with an `origin` and a `direction`."""
        return list(self._connection.call("intersect", given(rays=rays, step=step)))

    def camera(
        self,
        *,
        size: Optional[Size] = None,
        view: Optional[View] = None,
        camera: Optional[Camera] = None,
        orbit: Optional[float] = None,
        frame: Optional[float] = None,
    ) -> Json:
        """The camera that `render` would use."""
        options = given(size=size, view=view, camera=camera, orbit=orbit, frame=frame)
        return cast(Json, self._connection.call("camera", options))

    def viewer(
        self, *, port: int = 0, address: str = "127.0.0.1", save_folder: Path = ".", height: int = 600
    ) -> Viewer:
        """Serves the live page until it or the cluster is closed. `height` is that of its place in a notebook."""
        if not address:
            raise InputError('"address" cannot be empty. For every interface, give "0.0.0.0".')
        options = given(port=port, address=address, save_folder=os.path.abspath(save_folder))
        return Viewer(self._connection, options, height)

    def reconfigure(self, **choice: Optional[str]) -> None:
        """Plans later frames with another `transparency`, `compositing` or `layout`. None is the default."""
        for key in choice.keys() - {"transparency", "compositing", "layout"}:
            raise TypeError(f"reconfigure() got an unexpected keyword argument {key!r}")
        self._connection.call("reconfigure", {"choice": camel_keys(choice)})

    @property
    def setup(self) -> Json:
        """The strategy, schedule and layout in force, the default `size`, and the names of the `pictures`."""
        return cast(Json, self._connection.call("setup"))

    def stats(self) -> Json:
        """The `frames` and `bytes` so far, and the state of each of the `workers`."""
        return cast(Json, self._connection.call("stats"))

    def ready(self) -> None:
        """Waits for the workers to start. Frames do that by themselves."""
        self._connection.call("ready")

    def close(self) -> None:
        """Ends the workers of a cluster that was launched. One that was connected to keeps running."""
        self._connection.close()
