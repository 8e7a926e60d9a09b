"""Sets the saving that the advice estimates beside what following it gains on PoCL."""

import statistics
import sys
import tempfile
from pathlib import Path

from _runs import Targets
from harness import Run, run

# Each rule's repeats, for about half a second of tests/programs/advice.c.
CASES = {
    "wait-per-launch": 10000,
    "small-transfers": 200,
    "compiling": 10,
    "round-trip": 100,
    "slow-kernel": 10,
    "buffer-churn": 15,
}
ROUNDS = 3


def measure(folder: Path, rule: str, repeats: int) -> list[float]:
    """Medians, in ms: the estimate, and the untraced times of the habit and of its twin."""
    def once(twin: str, via: str, name: str = "bare") -> Run:
        return run(folder / name, "advice.c", rule, twin, repeats, via=via, driver="pocl")

    for twin in ("tripped", "mended"):
        once(twin, "bare")  # fills the kernel cache
    rounds = []
    for number in range(ROUNDS):
        advice = once("tripped", "preload", f"{rule}-{number}").report()["advice"]
        rounds.append([sum(found["saving_ns"] for found in advice if found["rule"] == rule),
                       int(once("tripped", "bare").stdout), int(once("mended", "bare").stdout)])
    return [statistics.median(column) / 1e6 for column in zip(*rounds)]


def main() -> int:
    print(f"Advice applied on PoCL, in ms, medians of {ROUNDS}")
    print(f"{'rule':<18}{'before':>9}{'after':>9}{'real gain':>11}{'estimate':>10}")
    factors = []
    with tempfile.TemporaryDirectory() as folder:
        for rule, repeats in CASES.items():
            estimate, before, after = measure(Path(folder), rule, repeats)
            print(f"{rule:<18}{before:9.0f}{after:9.0f}{before - after:11.0f}{estimate:10.0f}")
            factors.append(max(estimate, before - after) / max(min(estimate, before - after), 1e-3))
    targets = Targets()
    targets.check("largest factor between an estimate and its gain", max(factors), 3)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
