"""What a stack of ten Python frames adds to a traced launch, on the simulated driver."""

import json
import sys
import tempfile

import harness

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
    print(f"{'Python frames, CPU ns a launch':<44}{'bare':>8}{'traced':>8}{'ratio':>7}"
          f"{'frames add':>12}  target")
    missed = False
    for name, label in [("none", "no Python frames"),
                        ("ten", "10 frames"),
                        ("pyopencl", "10 frames, through PyOpenCL"),
                        ("thread", "10 frames, other thread without the GIL")]:
        frames_ns = added[name] - added["none"]
        missed |= frames_ns > TARGET_NS
        verdict = f"{frames_ns:12.0f}  {TARGET_NS} {'MISSED' if frames_ns > TARGET_NS else 'met'}"
        print(f"  {label:<42}{bare[name]:8.0f}{traced[name]:8.0f}{traced[name] / bare[name]:7.1f}"
              f"{'' if name == 'none' else verdict}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
