"""How long the report of a large job takes, how much memory it needs, and how both grow."""

import os
import shutil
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
NOISE = 1.15  # allowed on top of linear growth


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


def measure(ranks, commands):
    folder = Path(tempfile.mkdtemp(prefix="clprof-ranks-"))
    try:
        make_job(folder, ranks, STEPS, commands // STEPS)
        best = min(report_once(folder) for _ in range(3))
    finally:
        shutil.rmtree(folder)
    print(f"{ranks:6} {commands:10} {best[0]:8.2f} {best[1]:8.2f} {best[2]:8.0f}")
    return best


def main():
    print(f"Text report of a generated job on {os.cpu_count()} cores, best of 3")
    print(" ranks   commands  seconds    CPU s       MB")
    small, large = measure(SMALL, COMMANDS), measure(LARGE, COMMANDS)
    longer = measure(SMALL, 5 * COMMANDS)
    linear = LARGE / SMALL
    checks = [
        (f"seconds for {LARGE} ranks", large[0], MAX_SECONDS),
        (f"MB for {LARGE} ranks", large[2], MAX_MB),
        (f"growth of time ({linear:.2f} is linear)", large[0] / small[0], linear * NOISE),
        ("growth of memory with ranks", large[2] / small[2], linear),
        ("growth of memory with 5 times the commands", longer[2] / small[2], 1.5),
    ]
    for what, value, limit in checks:
        verdict = "met" if value <= limit else "MISSED"
        print(f"{what:44} {value:8.2f}  at most {limit:6.2f}  {verdict}")
    return any(value > limit for _, value, limit in checks)


if __name__ == "__main__":
    sys.exit(main())
