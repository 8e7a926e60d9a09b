"""How long `compare` takes for 999 runs a side of 100 kernels, beside the time to read them."""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

import harness
from _runs import Targets
from gate import record

RUNS, KERNELS = 999, 100


def seconds(*arguments: str | Path) -> float:
    start = time.perf_counter()
    harness.execute([harness.REPORT, *arguments], status=None, timeout=900)
    return time.perf_counter() - start


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        pool = record(Path(name, "pool"), 40, GATE_KERNELS=KERNELS, SIM_RUN_NOISE=3)
        sides = [Path(name, side) for side in ("base", "new")]
        chance = random.Random(1)
        for side in sides:
            side.mkdir()
            for run in range(RUNS):
                (side / f"run-{run:03}").symlink_to(chance.choice(sorted(pool.iterdir())))
        stored = [side.with_suffix(".json") for side in sides]
        reading_s = sum(seconds("--format", "json", "-o", path, side)
                        for side, path in zip(sides, stored))
        assert len(json.loads(stored[0].read_text())["runs"]) == RUNS
        traces_s, baselines_s = seconds("compare", *sides), seconds("compare", *stored)
    print(f"reading {reading_s:.1f} s; compare of the traces {traces_s:.1f} s, "
          f"of their baselines {baselines_s:.1f} s")
    targets = Targets()
    targets.check("compare over reading", traces_s / reading_s, 1.5)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
