"""The cost of a begin/end pair, as a multiple of two reads of the cycle counter in the same run."""

import statistics
import sys
import tempfile

from harness import BUILD, ROOT, build, environment, execute

TARGET = 1.6
GROWTH_KIB = 512
PAIRS = 3_000_000
RUNS = 5

# What is timed, how the pair is called, regions, threads, way in.
CASES = [
    ("by name", "name", 1, 1, "bare"),
    ("by name, 1,000 regions in turn", "name", 1000, 1, "bare"),
    ("by name, two threads", "name", 1, 2, "bare"),
    ("by name, under the tracer", "name", 1, 1, "preload"),
    ("by name and length", "length", 1, 1, "bare"),
    ("by GPTLstart and GPTLstop", "gptl", 1, 1, "bare"),
    ("by name, under a prefix", "prefixed", 1, 1, "bare"),
    ("by a name of 46 bytes", "wide", 1, 1, "bare"),
    ("by handle", "handle", 1, 1, "bare"),
    ("by name, 1,000 regions at random", "shuffled", 1000, 1, "bare"),
]


def measure(via: str, *arguments: object) -> list[float]:
    """Nanoseconds of two reads and of a pair, and the peak memory in KiB."""
    library = BUILD / "lib"
    program = build(ROOT / "tests/bench/timer_pairs.c", f"-L{library}", f"-Wl,-rpath,{library}",
                    "-lclprof-timers", f"-I{BUILD}/include/clprof", opencl=False)
    with tempfile.TemporaryDirectory() as folder:
        output = execute([program, *arguments], folder, environment(via)).stdout
    return [float(word) for word in output.split()]


def main() -> int:
    missed = False
    print(f"{'Begin/end pair':34} {'two reads':>10} {'pair':>10} {'ratio':>6}  target")
    for title, way, regions, threads, via in CASES:
        runs = [measure(via, way, regions, threads, PAIRS) for _ in range(RUNS)]
        reads, pair, _ = sorted(runs, key=lambda run: run[1] / run[0])[RUNS // 2]
        late = pair / reads > TARGET
        missed |= late
        verdict = f"{TARGET} {'MISSED' if late else 'met'}"
        print(f"{title:34} {reads:7.1f} ns {pair:7.1f} ns {pair / reads:6.2f}  {verdict}")

    few, many = (statistics.median(measure("bare", "name", 1000, 1, pairs)[2] for _ in range(3))
                 for pairs in (100_000, 20_000_000))
    grew = many - few > GROWTH_KIB
    print(f"Peak memory: {few:.0f} KiB after 100,000 pairs, {many:.0f} KiB after 20,000,000"
          f"{' MISSED' if grew else ''}")
    return int(missed or grew)


if __name__ == "__main__":
    sys.exit(main())
