"""Rank 1 is late, in a program that gets MPI by dlopen."""

import time

from mpi4py import MPI

world = MPI.COMM_WORLD
for _ in range(3):
    if world.rank == 1:
        time.sleep(0.12)
    world.Barrier()  # @barrier
