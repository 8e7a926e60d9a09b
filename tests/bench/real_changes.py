"""Sets what --what-if predicts beside what changes to real programs gain on PoCL.

Where a change makes a kernel faster, the factor is measured: the question is what that does to the
whole run.
"""

import statistics
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import harness
from _runs import Targets
from harness import PROGRAMS, PYTHON, ROOT, total

ROUNDS, MAX_ERROR_PERCENT = 9, 10
FFMPEG = """ffmpeg -nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi
    -i testsrc=s=640x480 -frames:v 25 -vf format=yuv420p,hwupload,avgblur_opencl=9,hwdownload,\
format=yuv420p -f framemd5 -"""


@dataclass
class Case:
    program: Path | str  # a source, or a command line
    old: str
    new: str
    changes: list[str] = field(default_factory=list)
    kernels: list[str] = field(default_factory=list)


CASES = {
    "heat: a dot product in vectors": Case(
        ROOT / "examples/heat.c", 'i++)\\n"\n    "        sum += x[i] * y[i];',
        "i += 4) sum += dot(vload4(0, x + i), vload4(0, y + i));", kernels=["partial_dot"]),
    "smooth: one build, not 40": Case(
        ROOT / "examples/smooth.c", "cl_kernel kernel = build_blur();",
        "static cl_kernel kernel; kernel = kernel ?: build_blur(); clRetainKernel(kernel);",
        ["host:build_blur=0.025"]),
    "ffmpeg: a smaller blur": Case(FFMPEG, "opencl=9", "opencl=2",
                                   kernels=["avgblur_horiz", "avgblur_vert"]),
    "PyOpenCL: no wait in the loop": Case(PROGRAMS / "what_if_arrays.py", "    settle()\n", "",
                                          ["wait:settle=0"]),
    "OpenCV: no PNG of each frame": Case(PROGRAMS / "what_if_opencv.py",
                                         'cv2.imencode(".png", frame)', "pass", ["host:archive=0"]),
}


def command_of(case: Case, folder: Path, changed: bool) -> list[str | Path]:
    text = case.program if isinstance(case.program, str) else case.program.read_text()
    assert text.count(case.old) == 1, case.old
    text = text.replace(case.old, case.new) if changed else text
    if isinstance(case.program, str):
        return list(text.split())
    source = folder / f"{changed:d}-{case.program.name}"
    source.write_text(text)
    return [PYTHON, source] if source.suffix == ".py" else [harness.build(source, "-lm")]


def measure(case: Case, folder: Path) -> list[float]:
    """Medians, in ms: as it is, predicted, its range, and really changed."""
    commands = [command_of(case, folder, changed) for changed in (False, True)]
    rounds = []
    for number in range(1 + ROUNDS):  # the first fills the kernel cache
        before, after = (harness.run(folder / f"{number}-{side}", *command, via="launcher",
                                     driver="pocl", OPENCV_OPENCL_DEVICE=":CPU:")
                         for side, command in enumerate(commands))
        old, new = before.report(), after.report()
        changes = case.changes + [
            f"kernel:{name}=" + str(total(new["kernels"], "total_ns", name=name)
                                    / total(old["kernels"], "total_ns", name=name))
            for name in case.kernels]
        answer = before.report(*(f"--what-if={change}" for change in changes))["what_if"]
        rounds.append([answer[key] for key in ("measured_ns", "predicted_ns", "low_ns", "high_ns")]
                      + [new["processes"][0]["wall_ns"]])
    return [statistics.median(column) / 1e6 for column in zip(*rounds[1:])]


def main() -> int:
    print(f"Changes on PoCL, in ms, medians of {ROUNDS}")
    print(f"{'':32}{'before':>8}{'predicted':>11}{'range':>14}{'changed':>9}{'error':>8}")
    errors = []
    for title, case in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            before, predicted, low, high, changed = measure(case, Path(folder))
        errors.append(100 * (predicted / changed - 1))
        print(f"{title:32}{before:8.0f}{predicted:11.0f}{f'{low:.0f}-{high:.0f}':>14}{changed:9.0f}"
              f"{errors[-1]:+7.1f}%")
    targets = Targets()
    targets.check("largest error, percent", max(map(abs, errors)), MAX_ERROR_PERCENT, 1)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
