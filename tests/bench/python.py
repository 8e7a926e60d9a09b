"""What a stack of ten Python frames adds to a traced launch, on the simulated driver."""

import json
import sys
import tempfile

import harness
from _runs import Targets

TARGET_NS = 1000


def measure(via):
    library = harness.build("python_storm.c", shared=True)
    with tempfile.TemporaryDirectory() as folder:
        run = harness.run(folder, harness.PYTHON, harness.PROGRAMS / "python_storm.py", library,
                          via=via, SIM_MODE="fast", SIM_STATS=None)
    return json.loads(run.stdout)


def main():
    bare, traced = measure("bare"), measure("preload")
    added = {name: traced[name] - bare[name] for name in traced}
    print(f"CPU ns of a launch without Python frames: {bare['none']:.0f} bare, "
          f"{traced['none']:.0f} traced")
    targets = Targets()
    for name, label in [("ten", "from a loop in C"), ("pyopencl", "through PyOpenCL"),
                        ("thread", "on another thread, without the GIL")]:
        targets.check(f"With 10 frames {label}: {bare[name]:.0f} bare, {traced[name]:.0f} traced; "
                      "the frames add", added[name] - added["none"], TARGET_NS, digits=0)
    return int(targets.missed)


if __name__ == "__main__":
    sys.exit(main())
