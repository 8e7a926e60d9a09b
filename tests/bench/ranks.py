"""How long the report of a large job takes, how much memory it needs, and how both grow."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness
from mpi_harness import make_job

SMALL, LARGE, COMMANDS = 400, 4096, 10_000
STEPS = 200  # each ends with a barrier
MAX_SECONDS, MAX_MB = 10, 500
ROUNDS = 3


def report_once(folder):
    """Seconds, CPU seconds and peak MB of one text report."""
    with tempfile.TemporaryFile("w+") as out:
        start = time.monotonic()
        process = subprocess.Popen([harness.REPORT, folder], stdout=out)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - start
        out.seek(0)
        assert status == 0 and "rank 5 (100%)" in out.read(), "the slow rank was not found"
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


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
    checks = [
        (f"seconds for {LARGE} ranks", large[0], MAX_SECONDS),
        (f"MB for {LARGE} ranks", large[2], MAX_MB),
        ("growth of time with ranks", large[0] / small[0], linear),
        ("growth of memory with ranks", large[2] / small[2], linear),
        ("growth of memory with 5 times the commands", longer[2] / small[2], 1.5),
    ]
    for what, value, limit in checks:
        verdict = "met" if value <= limit else "MISSED"
        print(f"{what:44} {value:8.2f}  at most {limit:6.2f}  {verdict}")
    return any(value > limit for _, value, limit in checks)


if __name__ == "__main__":
    sys.exit(main())
