"""How often clprof-replay calls an unchanged kernel different, and finds a change of 5%.

It runs on PoCL, with a busy neighbour on every core. Each trial is a process of its own, whose
variant is a separate build. TRIALS in the environment sets their number.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from _runs import Targets, neighbours
from replays import capture, variants

TRIALS = int(os.environ.get("TRIALS", 100))
LIMIT_S, BUDGET = 2, "1.8s"
SOURCE = """kernel void k(global float *x) {
    float value = x[get_global_id(0)];
    for (int i = 0; i < ROUNDS; i++) value = value * 0.5f + 1;
    x[get_global_id(0)] = value;
}"""


def capture_of(folder: Path, rounds: int) -> Path:
    (folder / "main.cl").write_text(SOURCE)
    capture(folder, "from_file", OPTIONS=f"-DROUNDS={rounds}")
    return folder / "captures/k"


def trial(folder: Path, options: str) -> tuple[dict[str, float], float]:
    start = time.perf_counter()
    variant = variants(folder, "--options", options, "--budget", BUDGET)[1]
    return variant, time.perf_counter() - start


def trials_in(home: Path) -> tuple[float, list[list[tuple[dict[str, float], float]]]]:
    """The kernel's time in ms, and for each trial the unchanged and the slower variant."""
    probe_ns = variants(capture_of(home, 1000), "--budget", "5s")[0]["median_ns"]
    rounds = 20 * round(50 * 1e6 / probe_ns)
    folder = capture_of(home, rounds)
    time_ms = variants(folder, "--budget", "5s")[0]["median_ns"] / 1e6
    cases = ["-DUNUSED", f"-DROUNDS={rounds * 21 // 20}"]
    for options in cases:  # fills the driver's cache
        trial(folder, options)
    return time_ms, [[trial(folder, options) for options in cases] for _ in range(TRIALS)]


def main() -> int:
    with tempfile.TemporaryDirectory() as name, neighbours("while :; do :; done"):
        time_ms, results = trials_in(Path(name))
    same, slower = zip(*results)
    print(f"A kernel of {time_ms:.2f} ms, {TRIALS} trials each")
    for title, trials in ("unchanged", same), ("5% more work", slower):
        print(f"{title}: median change {statistics.median(row['change'] for row, _ in trials):+.1%}"
              f", {statistics.median(row['launches'] for row, _ in trials):.0f} pairs"
              f", {statistics.median(seconds for _, seconds in trials):.2f} s")
    targets = Targets()
    alarms = sum(row.get("low", -1) > 0 or row.get("high", 1) < 0 for row, _ in same)
    found = sum(row.get("low", -1) > 0 for row, _ in slower)
    targets.check("unchanged but called different, percent", 100 * alarms / TRIALS, 1, 1)
    targets.check("changed and found, percent", 100 * found / TRIALS, 95, 1, at_least=True)
    targets.check("longest trial, s", max(seconds for _, seconds in same + slower), LIMIT_S)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
