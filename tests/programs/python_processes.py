"""Worker N launches N times: with a start method of multiprocessing, or as ranks under `mpi`."""

import multiprocessing
import sys


def work(count):
    from python_setup import buffer, queue, tick
    for _ in range(count):
        tick(queue, (1,), None, buffer)  # @work
    queue.finish()


if __name__ == "__main__" and sys.argv[1] == "mpi":
    from mpi4py import MPI
    work(MPI.COMM_WORLD.rank + 1)
    MPI.COMM_WORLD.Barrier()  # @barrier
elif __name__ == "__main__":
    work(10)
    for count in 1, 2:
        worker = multiprocessing.get_context(sys.argv[1]).Process(target=work, args=(count,))
        worker.start()
        worker.join()
        assert worker.exitcode == 0
