"""Solves the heat equation in a cube on any number of MPI ranks, and shows it while it runs.

    sortlast render examples/heat/scene.json --join-file run.join --out heat.mp4 &
    mpirun -n 4 python3 examples/heat/heat.py run.join [STEPS]
"""

import sys

import numpy as np
from mpi4py import MPI

import sortlast

SIDE = 33
SPACING = 1 / (SIDE - 1)
SWEEPS_PER_STEP = 2
# The explicit scheme is stable up to a sixth.
DIFFUSION = 0.1


def solve(world, step_count):
    """Yields the time, the z index of this rank's first layer, and its layers with the next rank's first."""
    first, last = ((SIDE - 1) * rank // world.size for rank in (world.rank, world.rank + 1))
    below = world.rank - 1 if world.rank > 0 else MPI.PROC_NULL
    above = world.rank + 1 if world.rank + 1 < world.size else MPI.PROC_NULL
    # One layer of ghosts on either side.
    z, y, x = np.mgrid[first - 1:last + 2, :SIDE, :SIDE] * SPACING
    heat = sum(np.exp(-60 * ((x - at) ** 2 + (y - 0.5) ** 2 + (z - at) ** 2)) for at in (0.35, 0.65))
    for step in range(step_count):
        yield step * SWEEPS_PER_STEP * DIFFUSION * SPACING**2, first, heat[1:-1]
        for _ in range(SWEEPS_PER_STEP):
            neighbours = sum(np.roll(heat, shift, axis) for axis in range(3) for shift in (-1, 1))
            heat[1:-1, 1:-1, 1:-1] += DIFFUSION * (neighbours - 6 * heat)[1:-1, 1:-1, 1:-1]
            world.Sendrecv(heat[2], below, recvbuf=heat[-1], source=above)
            world.Sendrecv(heat[-3], above, recvbuf=heat[0], source=below)


def main(join_file, step_count=60):
    world = MPI.COMM_WORLD
    with sortlast.Stream(join_file, "heat", world.rank, world.size) as stream:
        for time, first, heat in solve(world, int(step_count)):
            try:
                stream.publish_image({"temperature": heat}, offset=(0, 0, first), spacing=[SPACING] * 3, time=time)
            except sortlast.ClusterError:
                pass  # The simulation goes on without its pictures.


if __name__ == "__main__":
    main(*sys.argv[1:])
