"""How often `clprof --against` fails a kernel that is unchanged, and names one with 10% more work.

Neighbours come and go on every core. The trials of a case take turns: one of equal builds, and one
with a slower kernel. In the environment, TRIALS sets the number of each, and CASES picks cases.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness
from _runs import Targets, neighbours, program

TRIALS = int(os.environ.get("TRIALS", 20))
LIMIT_S, BUDGET = 60, "57s"
COMING_AND_GOING = """while :; do
    end=$((${EPOCHREALTIME/[.,]} + RANDOM * 40))
    while ((${EPOCHREALTIME/[.,]} < end)); do :; done
    sleep "0.$((RANDOM % 9 + 1))"
done"""
FFMPEG = """ffmpeg -nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi
    -i testsrc=s={}x120 -frames:v 4 -vf format=yuv420p,hwupload,avgblur_opencl=3,hwdownload,\
format=yuv420p -f null -"""

# From a trial's number: the base command, the slower one, and the kernels that are slower in it.
Case = Callable[[int], tuple[list[str], list[str], set[str]]]


def ten_kernels(number: int) -> tuple[list[str], list[str], set[str]]:
    path, slower = str(program("ten_kernels.c")), (3 * number + 1) % 10
    return [path], [path, str(slower)], {f"k{slower}"}


def ffmpeg(_: int) -> tuple[list[str], list[str], set[str]]:
    return FFMPEG.format(160).split(), FFMPEG.format(176).split(), {"avgblur_horiz", "avgblur_vert"}


CASES: dict[str, tuple[str, Case]] = {
    "pocl": ("pocl", ten_kernels), "intel": ("intel", ten_kernels), "ffmpeg": ("pocl", ffmpeg)}


def gate(driver: str, base: list[str], new: list[str]) -> tuple[dict[str, Any], set[str], float]:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        done = harness.execute(
            [harness.LAUNCHER, "--against", " ".join(base), "--budget", BUDGET, "--format=json",
             *new], Path(folder), harness.environment("launcher", driver), status=None)
    result = json.loads(done.stdout)
    return result, {row["name"] for row in result["rows"] if row["metric"] == "time"
                    and row["verdict"] == "regressed"}, time.perf_counter() - start


def measure(name: str, targets: Targets) -> None:
    driver, case = CASES[name]
    alarms = found = inconclusive = 0
    seconds = []
    for number in range(TRIALS):
        base, slower, kernels = case(number)
        for new, guilty in (base, set()), (slower, kernels):
            result, named, took_s = gate(driver, base, new)
            alarms += bool(named - guilty) or (result["regressed"] and not guilty)
            found += bool(guilty) and guilty <= named
            inconclusive += result["inconclusive"]
            seconds.append(took_s)
            print(f"  {name}: slower {sorted(guilty)}, named {sorted(named)}, {took_s:.0f} s, "
                  f"{result['new_runs']} pairs", *result["remarks"][1:], file=sys.stderr)
    print(f"{name}: {TRIALS} trials of each kind, {inconclusive} inconclusive, "
          f"median {statistics.median(seconds):.0f} s")
    targets.check("  comparisons with a false alarm, percent", 50 * alarms / TRIALS, 1, 1)
    targets.check("  slowdowns named, percent", 100 * found / TRIALS, 95, 1, at_least=True)
    targets.check("  longest, s", max(seconds), LIMIT_S, 0)


def main() -> int:
    targets = Targets()
    with neighbours(COMING_AND_GOING):
        for name in os.environ.get("CASES", " ".join(CASES)).split():
            measure(name, targets)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
