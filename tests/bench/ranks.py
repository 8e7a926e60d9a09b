"""How long the report of a large job takes, how much memory it needs, and how both grow."""

import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from _runs import Targets, report_usage
from harness import environment, execute
from mpi_harness import SETTINGS, make_job, mpirun, report_mpi

SMALL, LARGE, COMMANDS = 400, 4096, 10_000
STEPS = 200  # each ends with a barrier
MAX_SECONDS, MAX_MB = 10, 500
HALO_STEPS, HALO_SECONDS, HALO_MB = 100, 30, 1000  # each with 6 messages from each rank
ROUNDS = 3


def report_once(folder):
    """Seconds, CPU seconds and peak MB of one text report."""
    usage = report_usage(folder)
    assert "Give rank 5 less work" in usage.stdout, "the slow rank was not found"
    return usage.seconds, usage.cpu_s, usage.peak_mb


def check_halos(targets, folder):
    job = make_job(folder / "halos", LARGE, HALO_STEPS, 8, peers=6, barrier_every=10)
    seconds, _, mb = report_once(job)
    targets.check(f"seconds for {LARGE} ranks with halo exchanges", seconds, HALO_SECONDS)
    targets.check("MB for those", mb, HALO_MB, 0)
    start = time.monotonic()
    shared = execute([*mpirun("mpich", 2), "/usr/bin/time", "-f", "peak %M", report_mpi("mpich"),
                      job], env=environment("bare", **SETTINGS), timeout=600)
    targets.check("seconds in clprof-report-mpi", time.monotonic() - start, HALO_SECONDS)
    targets.check("MB in its largest rank",
                  max(map(int, re.findall(r"peak (\d+)", shared.stderr))) / 1000, HALO_MB, 0)
    short, long = (report_usage(make_job(folder / str(steps), 2, steps, 0)).peak_mb
                   for steps in (50_000, 5_000_000))
    targets.check(f"growth of memory from {short:.0f} MB with 100 times the barriers", long / short,
                  1.5)


def measure(folder, repeats):
    """The mean of so many reports in a row."""
    return [statistics.mean(column) for column in zip(*map(report_once, [folder] * repeats))]


def summarise(ranks, commands, rounds):
    seconds, cpu, mb = (statistics.median(column) for column in zip(*rounds))
    print(f"{ranks:6} {commands:10} {seconds:8.2f} {cpu:8.2f} {mb:8.0f}")
    return seconds, cpu, mb


def main():
    print(f"Text report of a generated job on {os.cpu_count()} cores, median of {ROUNDS}")
    print(" ranks   commands  seconds    CPU s       MB")
    # The small job is repeated for as long as the large one takes, and they take turns. The best of
    # a few short runs would slip between the disturbances that a long run cannot avoid.
    jobs = [(SMALL, COMMANDS, LARGE // SMALL), (LARGE, COMMANDS, 1), (SMALL, 5 * COMMANDS, 1)]
    with tempfile.TemporaryDirectory(prefix="clprof-ranks-") as name:
        work = [(make_job(Path(name, f"{ranks}x{commands}"), ranks, STEPS, commands // STEPS),
                 repeats) for ranks, commands, repeats in jobs]
        os.sync()  # or the kernel writes the traces out during the measurement
        rounds = [[measure(*job) for job in work] for _ in range(ROUNDS)]
    small, large, longer = (summarise(*job[:2], times) for job, times in zip(jobs, zip(*rounds)))
    print("growth of time in each round:", *(f"{b[0] / a[0]:.2f}" for a, b, _ in rounds))
    linear = LARGE / SMALL
    targets = Targets()
    targets.check(f"seconds for {LARGE} ranks", large[0], MAX_SECONDS)
    targets.check(f"MB for {LARGE} ranks", large[2], MAX_MB, 0)
    targets.check("growth of time with ranks", large[0] / small[0], linear)
    targets.check("growth of memory with ranks", large[2] / small[2], linear)
    targets.check("growth of memory with 5 times the commands", longer[2] / small[2], 1.5)
    with tempfile.TemporaryDirectory(prefix="clprof-ranks-") as name:
        check_halos(targets, Path(name))
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
