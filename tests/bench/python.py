"""What a stack of ten Python frames adds to a traced launch, on the simulated driver."""

import json
import statistics
import sys

import harness
from _runs import Targets, bare, interleaved, traced

TARGET_NS = 1000
ROUNDS = 5


def measure():
    """For the bare and the traced runs, the median ns of a launch in each case."""
    library = harness.build("python_storm.c", shared=True)
    samples = interleaved([harness.PYTHON, harness.PROGRAMS / "python_storm.py", library],
                          {"bare": bare(SIM_MODE="fast"), "traced": traced(SIM_MODE="fast")},
                          ROUNDS)
    for runs in samples.values():
        times = [json.loads(run.stdout) for run in runs]
        yield {case: statistics.median(run[case] for run in times) for case in times[0]}


def main():
    bare_ns, traced_ns = measure()
    added = {case: traced_ns[case] - bare_ns[case] for case in traced_ns}
    print(f"CPU ns of a launch without Python frames: {bare_ns['none']:.0f} bare, "
          f"{traced_ns['none']:.0f} traced")
    targets = Targets()
    for case, label in [("ten", "from a loop in C"), ("pyopencl", "through PyOpenCL"),
                        ("thread", "on another thread, without the GIL")]:
        targets.check(f"With 10 frames {label}: {bare_ns[case]:.0f} bare, {traced_ns[case]:.0f} "
                      "traced; the frames add", added[case] - added["none"], TARGET_NS, digits=0)
    return int(targets.missed)


if __name__ == "__main__":
    sys.exit(main())
