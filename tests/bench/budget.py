"""CLPROF_OVERHEAD on the simulated driver, given the costs measured on NVIDIA's."""

import json
import statistics
import sys

import harness
from _runs import Targets, bare, interleaved, program, sample, spread, traced

ROUNDS, TRIALS, BUDGET = 9, 200, 5
NVIDIA = {"SIM_MODE": "virtual", "SIM_LAUNCH_COST_NS": 10400, "SIM_EVENT_COST_NS": 7700}


def slowdown(targets):
    environments = {"bare": bare(**NVIDIA), "every launch timed": traced(**NVIDIA),
                    "budget": traced(CLPROF_OVERHEAD=BUDGET, **NVIDIA)}
    samples = interleaved([program("launch_storm.c"), 30000], environments, ROUNDS)
    percent = {name: [100 * (run.launch_ns / plain.launch_ns - 1)
                      for run, plain in zip(runs, samples["bare"])]
               for name, runs in samples.items()}
    print(f"slowdown in percent, every launch timed: {spread(percent['every launch timed'], 1)}")
    print(f"slowdown in percent, CLPROF_OVERHEAD={BUDGET}: {spread(percent['budget'], 1)}")
    targets.check("median slowdown in percent", statistics.median(percent["budget"]), BUDGET, 1)


def is_within_interval(seed, durations, truth_file):
    env = traced(CLPROF_OVERHEAD=BUDGET, SIM_SEED=seed, SIM_STATS=truth_file, **NVIDIA, **durations)
    report = sample([program("launch_storm.c"), 8000], env, True).report
    truth = json.loads(truth_file.read_text())
    truth_file.unlink()
    tick, = (row for row in report["kernels"] if row["name"] == "tick")
    assert tick["count"] == 8000 and tick["untimed"] > 0
    error_ns = abs(tick["total_ns"] - harness.total(truth["kernels"], "total_ns", name="tick"))
    return error_ns <= tick["total_error_ns"]


def coverage(targets):
    truth_file = harness.BUILD / "tests/budget-truth.json"
    truth_file.unlink(missing_ok=True)
    for title, durations in (
            ("10% noise", {"SIM_KERNEL_NS": 5000, "SIM_LAUNCH_NOISE": 10}),
            ("a pattern of 4", {"SIM_KERNEL_NS": "2000/2000/2000/14000", "SIM_LAUNCH_NOISE": 3})):
        outside = sum(not is_within_interval(seed, durations, truth_file) for seed in range(TRIALS))
        targets.check(f"{title}: percent of {TRIALS} totals outside their interval",
                      100 * outside / TRIALS, 5, 1)


def main():
    targets = Targets()
    slowdown(targets)
    coverage(targets)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
