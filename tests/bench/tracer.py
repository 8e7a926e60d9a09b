"""What the tracer adds to a launch on the simulated driver: time, trace size and memory."""

import statistics
import sys

from _runs import PEER, Targets, bare, interleaved, peer, program, sample, spread, traced

# A shared machine changes its speed from one second to the next. Many short rounds, each with a
# ratio of its own, are steadier than the ratio of a few long runs' medians.
ROUNDS, LAUNCHES = 41, 300000
FAST = {"SIM_MODE": "fast"}

# Title, program, arguments after the launches, threads, the most that the tracer may add
# as a share of what the peer adds.
CASES = [
    ("1 thread", "launch_storm.c", (100, 1), 1, 0.3),
    ("2 threads", "launch_storm.c", (100, 2), 2, 0.1),
    ("clFinish after each", "launch_storm.c", (1, 1), 1, 1),
    ("1,000 stacks, 100 kernels", "many_stacks.c", (1000, 100, 16), 1, 1),
    ("60 frames", "many_stacks.c", (1, 1, 57), 1, 1),
    ("All three, and a wait list", "many_stacks.c", (1000, 100, 57, "wait"), 1, 0.5),
]


def added_ns(samples, name):
    return [run.launch_ns - plain.launch_ns for run, plain in zip(samples[name], samples["bare"])]


def time_per_launch(targets):
    environments = {"bare": bare(**FAST), "clprof": traced(**FAST)}
    if PEER:
        environments["peer"] = peer(**FAST)
    print(f"ns per launch: median (quartiles) of {ROUNDS} interleaved runs")
    print(f"{'':26}{'bare':>15}{'clprof adds':>17}{'collector CPU':>15}{'peer adds':>19}"
          f"{'bytes':>7}")
    results = []
    for title, source, arguments, threads, share in CASES:
        samples = interleaved([program(source), LAUNCHES, *arguments], environments, ROUNDS, True)
        runs, count = samples["clprof"], LAUNCHES * threads
        for run in runs:
            assert sum(kernel["count"] for kernel in run.report["kernels"]) >= count
            assert not any(run.report["lost"].values())
        collector = [run.report["processes"][0]["collector_ns"] / count for run in runs]
        size = max(run.trace_bytes for run in runs) / count
        print(f"{title:26}{spread([run.launch_ns for run in samples['bare']]):>15}"
              f"{spread(added_ns(samples, 'clprof')):>17}{spread(collector):>15}"
              f"{spread(added_ns(samples, 'peer')) if PEER else '-':>19}{size:7.1f}")
        results.append((title, share, size, samples))
    targets.check("trace bytes a launch", results[0][2], 12, 1)
    for title, share, _, samples in results if PEER else []:
        shares = [ours / theirs
                  for ours, theirs in zip(added_ns(samples, "clprof"), added_ns(samples, "peer"))]
        targets.check(f"{title}, share of the peer's cost by round {spread(shares, 2)}, median",
                      statistics.median(shares), share)
    if not PEER:
        print("no peer was given, so the targets for time were not checked")


def peak_mb(arguments, env):
    """GNU time starts the program, since a child of Python inherits Python's peak."""
    preload = [f"LD_PRELOAD={env.pop('LD_PRELOAD', '')}"]
    command = ["/usr/bin/time", "-f", "%M", "-o", "/dev/stdout", "env", *preload,
               program("launch_storm.c"), *arguments]
    return int(sample(command, env).stdout.split()[-1]) * 1024 / 1e6


def memory(targets):
    for launches, threads in ((1, 1), (1000000, 1), (100000000, 1), (100000, 32)):
        arguments = (launches, 100, threads)
        added = peak_mb(arguments, traced(**FAST)) - peak_mb(arguments, bare(**FAST))
        targets.check(f"MB added, {launches:,} launches on each of {threads} thread(s)", added,
                      16 + threads, 1)


def main():
    targets = Targets()
    time_per_launch(targets)
    memory(targets)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
