"""Prints the seconds that ParaView takes to read a grid and find its surface. Usage: pvpython peer-loading.py FILE"""

import sys
import time

from paraview.simple import ExtractSurface, OpenDataFile, VTKHDFReader

path = sys.argv[1]
start = time.perf_counter()
surface = ExtractSurface(VTKHDFReader(FileName=path) if path.endswith(".hdf") else OpenDataFile(path))
surface.UpdatePipeline()
seconds = time.perf_counter() - start
if surface.GetDataInformation().GetNumberOfCells() == 0:
    sys.exit("ParaView found no surface")
print(seconds)
