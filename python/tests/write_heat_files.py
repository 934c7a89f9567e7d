"""Under mpirun: writes the steps of the heat example as parallel VTK images, with a piece for each rank."""

import sys
from pathlib import Path

from heat import SIDE, SPACING, solve
from mpi4py import MPI

world = MPI.COMM_WORLD
whole = f'WholeExtent="{f"0 {SIDE - 1} " * 3}" Origin="0 0 0" Spacing="{f"{SPACING} " * 3}"'
for step, (_, first, heat) in enumerate(solve(world, int(sys.argv[1]))):
    extent = f'Extent="0 {SIDE - 1} 0 {SIDE - 1} {first} {first + len(heat) - 1}"'
    name, values = f"piece_{step}_{world.rank}.vti", " ".join(map(repr, heat.ravel().tolist()))
    array = f'<DataArray type="Float64" Name="temperature" format="ascii">{values}</DataArray>'
    piece = f'<Piece {extent}><PointData Scalars="temperature">{array}</PointData></Piece>'
    Path(name).write_text(f'<VTKFile type="ImageData"><ImageData {whole}>{piece}</ImageData></VTKFile>')
    pieces = world.gather(f'<Piece {extent} Source="{name}"/>')
    if pieces:
        index = f'<VTKFile type="PImageData"><PImageData {whole}>{"".join(pieces)}</PImageData></VTKFile>'
        Path(f"step_{step}.pvti").write_text(index)
