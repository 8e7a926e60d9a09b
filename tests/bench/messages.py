"""What the tracer adds to an MPI send or receive, with its share of the Waitall."""

import statistics
import sys

from _runs import HERE, Targets, bare, interleaved, spread, traced
from mpi_harness import MPIS, SETTINGS, build, mpirun

ROUNDS, OPERATIONS = 9, 600000
CASES = [("immediate", 1), ("immediate", 6), ("persistent", 6)]


def main():
    environments = {"bare": bare(**SETTINGS), "clprof": traced(**SETTINGS)}
    print(f"ns per send or receive: median (quartiles) of {ROUNDS} interleaved runs")
    print(f"{'':30}{'bare':>15}{'clprof adds':>17}{'collector CPU':>15}{'bytes':>7}")
    times, sizes = [], []
    for mpi in MPIS:
        program = build(mpi, str(HERE / "exchange.c"), "-Wno-stringop-overflow")
        for way, neighbours in CASES:
            command = [*mpirun(mpi, 1), program, way, neighbours, OPERATIONS // (2 * neighbours)]
            plain, runs = interleaved(command, environments, ROUNDS, True).values()
            assert not any(any(run.report["lost"].values()) for run in runs)
            added = [run.launch_ns - other.launch_ns for run, other in zip(runs, plain)]
            collector = [run.report["processes"][0]["collector_ns"] / OPERATIONS for run in runs]
            times.append(statistics.median(added))
            sizes.append(max(run.trace_bytes for run in runs) / OPERATIONS)
            print(f"{f'{mpi}, {neighbours} {way}':30}{spread([run.launch_ns for run in plain]):>15}"
                  f"{spread(added):>17}{spread(collector):>15}{sizes[-1]:7.1f}")
    targets = Targets()
    targets.check("ns added to a send or receive, in the worst case", max(times), 300, 0)
    targets.check("trace bytes for it", max(sizes), 16, 1)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
