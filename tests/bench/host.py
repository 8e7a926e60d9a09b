"""Host samples at the default rate, without privilege: their accuracy, cost and size."""

import collections
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import harness
import sampling
from _runs import Targets, bare, sample, spread

RUNS, PAIRS = 5, 31
TARGET_POINTS, TARGET_PERCENT, TARGET_KB = 3, 2, 20
MODES = [mode for mode in sampling.MODES if sampling.works_here(mode)]

SHARES = {"phases": "one call of each", "before_first_call": "before the first traced call",
          "rounds": "calls of 0.7 to 2.8 ms"}
FFMPEG = """ffmpeg -nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o
    -filter_threads 1 -f lavfi -i testsrc=s=640x480 -frames:v 350 -vf
    format=yuv420p,hwupload,hwdownload,format=yuv420p,scale=960:720 -threads 1 -c:v mpeg4 -f null -
    -frames:v 350 -threads 1 -c:v libx264 -preset ultrafast -f null -""".split()
LIBRARIES = ("libav", "libsw", "libx264")  # which ffmpeg never runs within a traced call
PYTHON = """import clprof, time
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
with clprof.region("work"):
    start_ns = time.thread_time_ns()
    fib(33)
    print("cpu", time.thread_time_ns() - start_ns)"""


def known_shares(targets):
    for scenario, title in SHARES.items():
        for mode in MODES:
            command = [*sampling.launcher(mode), harness.build("host_time.c"), scenario, 2000]
            runs = [sample(command, bare(), with_report=True) for _ in range(RUNS)]
            points = [100 * sampling.worst_error(run.report, sampling.timed(run.stdout))
                      for run in runs]
            targets.check(f"{mode}, {title}: points off, median {statistics.median(points):.1f}, "
                          f"worst of {RUNS}", max(points), TARGET_POINTS, 1)


def shares_by_library(weights):
    sums = collections.Counter()
    for module, weight in weights:
        name = Path(module or "").name.partition(".")[0]
        sums[name] += weight if name.startswith(LIBRARIES) else 0
    return collections.Counter({name: 100 * sums[name] / sums.total() for name in +sums})


def beside_perf(mode):
    """Both sample the same run. Gives the worst difference, the trace's size and the CPU time."""
    with tempfile.TemporaryDirectory() as folder:
        harness.execute(["perf", "record", "-No", "perf.data", "-e", "task-clock:u", "-F", 3989,
                         *sampling.launcher(mode), *FFMPEG], folder, bare("pocl"))
        samples = harness.execute(["perf", "script", "-i", "perf.data", "-F", "ip,dso"], folder)
        rows = [row for row in harness.report(folder)["host"] if row["frames"]]
        size = Path(folder, "trace.bin").stat().st_size
    theirs = shares_by_library((line.split()[-1].strip("()"), 1)
                               for line in samples.stdout.splitlines())
    ours = shares_by_library(
        (row["frames"][-1]["module"], row["running_ns"] - row["preempted_ns"] - row["system_ns"])
        for row in rows)
    busy_ns = sampling.sampled(rows, "running_ns") - sampling.sampled(rows, "preempted_ns")
    return max(abs(ours[name] - theirs[name]) for name in ours | theirs), size, busy_ns / 1e9


def real_program(targets):
    if not (shutil.which("perf") and sampling.allows_perf()):
        print("ffmpeg: not measured, since that needs a working perf (the package linux-perf)")
        return
    unsampled = sample([harness.LAUNCHER, "--no-report", "--host-rate", 0, *FFMPEG], bare("pocl"))
    for mode in MODES:
        points, sizes, seconds = zip(*(beside_perf(mode) for _ in range(RUNS)))
        targets.check(f"{mode}, ffmpeg's libraries in {statistics.median(seconds):.1f} s: points "
                      f"from perf record, median {statistics.median(points):.1f}, worst of {RUNS}",
                      max(points), TARGET_POINTS, 1)
        added_kb = (sum(sizes) - RUNS * unsampled.trace_bytes) / 1000
        targets.check(f"{mode}, ffmpeg: kB a second", added_kb / sum(seconds), TARGET_KB, 1)


def cost(targets, title, command):
    """By CPU time, in pairs. All threads together give the slowdown on a node with no free core."""
    prefixes = {"off": sampling.launcher("perf", "--host-rate", 0)}
    prefixes.update({mode: sampling.launcher(mode) for mode in MODES})
    rounds = [{name: sample([*prefix, *command], bare()) for name, prefix in prefixes.items()}
              for _ in range(PAIRS)]

    def own_s(run):
        return sampling.timed(run.stdout)["cpu"] / 1e9

    for mode in MODES:
        pairs = [(runs[mode], runs["off"]) for runs in rounds]
        own = [100 * (own_s(on) / own_s(off) - 1) for on, off in pairs]
        others = [100 * (on.cpu_s - own_s(on) - off.cpu_s + own_s(off)) / own_s(on)
                  for on, off in pairs]
        print(f"{mode}, {title}: % more CPU time in the program's thread {spread(own, 1)}, "
              f"and in clprof's {spread(others, 1)}")
        targets.check("  % slower", statistics.median(own), TARGET_PERCENT, 1)
        targets.check("  % slower with no free core",
                      max(statistics.median(own), 0) + statistics.median(others), TARGET_PERCENT, 1)
        rates = [(on.trace_bytes - off.trace_bytes) / on.wall_s / 1000 for on, off in pairs]
        targets.check("  kB a second", statistics.median(rates), TARGET_KB, 1)


def main():
    targets = Targets()
    known_shares(targets)
    real_program(targets)
    cost(targets, "a loop in C", [harness.build("host_time.c"), "fixed_work", 600])
    cost(targets, "a recursion in Python", [harness.PYTHON, "-c", PYTHON])
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
