"""How often `clprof-report compare` fails an unchanged build, and how often it finds a slowdown.

Recording 20 fresh runs for each trial would take too long, so each trial draws its 10 runs a side,
without replacement, from a pool. With FRESH=1 in the environment, no simulated run is used twice.
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path

from _runs import Targets
from gate import compare, record, regressions
from harness import clprof_report

RUNS = 10
TRIALS, POOLS = 600, 4
SIM = {"GATE_KERNELS": 20, "GATE_LAUNCHES": 20, "GATE_STAGE": 0, "SIM_RUN_NOISE": 3,
       "SIM_LAUNCH_NOISE": 10}
POCL = {"GATE_KERNELS": 20, "GATE_LAUNCHES": 20, "GATE_STAGE": 0, "GATE_ROUNDS": 100}


def baseline_of(*folders):
    return json.loads(clprof_report("--format", "json", *folders).stdout)


def write_part(pool, runs, path):
    """A baseline of some of a pool's runs."""
    def part(row):
        by_run = row.keys() & {"runs", "count", "steady_ns", "values"}
        nested = row.keys() & {"kernel_series", "groups", "series", "optional_series"}
        return {**row, **{key: [row[key][run] for run in runs] for key in by_run},
                **{key: list(map(part, row[key])) for key in nested}}

    path.write_text(json.dumps(part(pool)))
    return path


def trial(folder, usual, slower, chance):
    """Whether an unchanged build failed, and whether a slower k0 failed and was named."""
    runs = chance.sample(range(len(usual["runs"])), 2 * RUNS)
    base = write_part(usual, runs[:RUNS], folder / "base.json")
    same = write_part(usual, runs[RUNS:], folder / "same.json")
    slow = write_part(slower, chance.sample(range(len(slower["runs"])), RUNS), folder / "slow.json")
    return (compare(base, same, status=None)["regressed"],
            ("k0", "time") in regressions(compare(base, slow, status=None)))


def simulated_pools(seed, runs):
    with tempfile.TemporaryDirectory() as name:
        return (baseline_of(record(Path(name, "usual"), 2 * runs, SIM_SEED=2 * seed + 1,
                                   SIM_KERNEL_NS="1e5", **SIM)),
                baseline_of(record(Path(name, "slower"), runs, SIM_SEED=2 * seed + 2,
                                   SIM_KERNEL_NS="1e5,k0=1.1e5", **SIM)))


def simulated_trials(folder, fresh):
    chance = random.Random(1)
    pool_count, runs = (TRIALS, RUNS) if fresh else (POOLS, 100)
    for seed in range(pool_count):
        pools = simulated_pools(seed, runs)
        yield from (trial(folder, *pools, chance) for _ in range(TRIALS // pool_count))


def pocl_trials(folder):
    """The two builds take turns, so that both meet the same spells of load."""
    for turn in range(3):
        record(folder / f"usual{turn}", RUNS, "pocl", GATE_K0_ROUNDS=100, **POCL)
        record(folder / f"slower{turn}", RUNS // 2, "pocl", GATE_K0_ROUNDS=110, **POCL)
    pools = [baseline_of(*sorted(folder.glob(f"{name}?"))) for name in ("usual", "slower")]
    chance = random.Random(1)
    return [trial(folder, *pools, chance) for _ in range(TRIALS)]


def print_rates(driver, outcomes):
    alarms, found = (sum(column) / TRIALS for column in zip(*outcomes))
    print(f"  {driver:<18}{alarms:>16.1%}{found:>28.1%}", flush=True)
    return alarms, found


def main():
    print(f"compare: 20 kernels of 20 launches, {RUNS} runs a side, {TRIALS} trials")
    print(f"  {'driver':<18}{'unchanged fails':>16}{'10% slower fails, named':>28}")
    with tempfile.TemporaryDirectory() as name:
        outcomes = simulated_trials(Path(name), os.environ.get("FRESH") == "1")
        alarms, found = print_rates("simulated", outcomes)
        print_rates("PoCL", pocl_trials(Path(name)))
    targets = Targets()
    targets.check("simulated, percent of unchanged builds that fail", 100 * alarms, 1, 1)
    targets.check("simulated, percent of slowdowns found", 100 * found, 95, 1, at_least=True)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
