"""One rank sends an object and a buffer to itself."""

from mpi4py import MPI

world = MPI.COMM_WORLD
request = world.isend("an object", dest=0, tag=1)
assert world.recv() == "an object"
request.wait()
MPI.Request.Waitall([world.Irecv(bytearray(8)), world.Isend(bytes(8), dest=0, tag=2)])
