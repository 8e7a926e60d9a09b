"""The cost of a begin/end pair, as a multiple of two reads of the cycle counter in the same run."""

import statistics
import sys

import harness
from _runs import HERE, Targets, sample

TARGET = 1.6
GROWTH_KIB = 512
PAIRS = 3_000_000
RUNS = 5

# What is timed, how the pair is called, regions, threads, how the tracer is loaded.
CASES = [
    ("by name", "name", 1, 1, "bare"),
    ("by name, 1,000 regions in turn", "name", 1000, 1, "bare"),
    ("by name, two threads", "name", 1, 2, "bare"),
    ("by name, under the tracer", "name", 1, 1, "preload"),
    ("by name and length", "length", 1, 1, "bare"),
    ("by GPTLstart and GPTLstop", "gptl", 1, 1, "bare"),
    ("by t_startf and t_stopf", "perf_mod", 1, 1, "bare"),
    ("by t_startf, under the tracer", "perf_mod", 1, 1, "preload"),
    ("by name, under a prefix", "prefixed", 1, 1, "bare"),
    ("by a name of 46 bytes", "wide", 1, 1, "bare"),
    ("by handle", "handle", 1, 1, "bare"),
    ("by name, 1,000 regions at random", "shuffled", 1000, 1, "bare"),
]


def program():
    include, library = harness.BUILD / "include/clprof", harness.BUILD / "lib"
    link = [f"-L{library}", f"-Wl,-rpath,{library}", "-lclprof-fortran", "-lclprof-timers"]
    fortran = harness.build(HERE / "timer_pairs.f90", f"-I{include}/fortran", *link, shared=True,
                            opencl=False)
    return harness.build(HERE / "timer_pairs.c", f"-I{include}", fortran, *link, opencl=False)


def measure(via, *arguments):
    """Nanoseconds of two reads and of a pair, and the peak memory in KiB."""
    output = sample([program(), *arguments], harness.environment(via)).stdout
    return [float(word) for word in output.split()]


def main():
    targets = Targets()
    for title, variant, regions, threads, via in CASES:
        runs = [measure(via, variant, regions, threads, PAIRS) for _ in range(RUNS)]
        reads, pair, _ = sorted(runs, key=lambda run: run[1] / run[0])[RUNS // 2]
        targets.check(f"A pair {title:34}{pair:6.1f} ns, over two reads of {reads:.1f} ns",
                      pair / reads, TARGET)

    few, many = (statistics.median(measure("bare", "name", 1000, 1, pairs)[2] for _ in range(3))
                 for pairs in (100_000, 20_000_000))
    targets.check(f"KiB more after 20,000,000 pairs than the {few:.0f} after 100,000", many - few,
                  GROWTH_KIB, digits=0)
    return int(targets.missed)


if __name__ == "__main__":
    sys.exit(main())
