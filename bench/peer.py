"""Times a benchmark scene in ParaView, and prints one line of JSON. `run.js` starts it under pvpython.

ParaView gets its fastest settings: its default of four depth peels, which is not exact, one light, and its CPU
volume mapper on every core.
"""
import json
import os
import resource
import sys
import time
from pathlib import Path

from paraview import simple
from vtkmodules.vtkCommonCore import vtkMultiThreader
from vtkmodules.vtkRenderingCore import vtkWindowToImageFilter

scene_path = Path(sys.argv[1])
width, height, frame_count, orbit_degrees, launched_ms = map(int, sys.argv[2:])
scene = json.loads(scene_path.read_text())

vtkMultiThreader.SetGlobalMaximumNumberOfThreads(os.cpu_count())
vtkMultiThreader.SetGlobalDefaultNumberOfThreads(os.cpu_count())
simple._DisableFirstRenderCameraReset()
view = simple.CreateRenderView(
    ViewSize=[width, height],
    CameraPosition=scene["camera"]["position"],
    CameraFocalPoint=scene["camera"]["target"],
    CameraViewUp=scene["camera"]["up"],
    CameraViewAngle=scene["camera"]["fov"],
    UseLight=0,
    UseFXAA=0,
    OrientationAxesVisibility=0,
    DepthPeelingForVolumes=0,
)
simple.AddLight(view).Coords = "Headlight"


def add_surface(node):
    display = simple.Show(simple.PLYReader(FileNames=[str(scene_path.parent / node["model"])]), view)
    display.ColorArrayName = ["POINTS", ""]
    display.DiffuseColor = node["color"]
    display.Opacity = node.get("opacity", 1)


def add_volume(node):
    reader = simple.NrrdReader(FileName=str(scene_path.parent / node["volume"]))
    reader.UpdatePipeline()
    colors, opacities = [], []
    for point in node["transfer"]:
        colors += [point["value"], *point["color"]]
        opacities += [point["value"], point["opacity"], 0.5, 0]
    display = simple.Show(reader, view)
    display.ColorArrayName = ["POINTS", reader.PointData[0].Name]
    display.LookupTable = simple.CreateLookupTable(RGBPoints=colors, ColorSpace="RGB")
    display.ScalarOpacityFunction = simple.CreatePiecewiseFunction(Points=opacities)
    display.ScalarOpacityUnitDistance = node["unitDistance"]
    display.VolumeRenderingMode = "Ray Cast Only"
    display.Representation = "Volume"


def finish_frame():
    """Returns the time in milliseconds once a picture is in memory."""
    view.StillRender()
    picture = vtkWindowToImageFilter()
    picture.ShouldRerenderOff()
    picture.SetInput(view.GetRenderWindow())
    picture.Update()
    return time.time() * 1000


for node in scene["nodes"]:
    (add_volume if "volume" in node else add_surface)(node)

ends = [finish_frame()]
while len(ends) < frame_count:
    view.GetActiveCamera().Azimuth(orbit_degrees)
    ends.append(finish_frame())

print(json.dumps({
    "firstMs": ends[0] - launched_ms,
    "frameMs": (ends[-1] - ends[1]) / (len(ends) - 2),
    "memoryMb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
}))
