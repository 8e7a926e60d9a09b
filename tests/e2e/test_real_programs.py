"""Programs from Debian on real drivers. The counts are those of Intel's OpenCL Intercept Layer."""

import pytest

from harness import BUILD, need_command, total
from packaged import CLFFT, CLPEAK, FFMPEG


@pytest.fixture
def packaged(trace, real_driver):
    return lambda command, via="preload": trace(need_command(command[0]), *command[1:],
                                                driver=real_driver, via=via)


def checked_report(run, launches):
    report = run.report()
    assert {row["name"]: total(report["kernels"], name=row["name"])
            for row in report["kernels"]} == launches
    assert all(row["total_ns"] > 0 for row in report["kernels"])
    assert not any(report["lost"].values())
    assert max(map(len, run.text().splitlines())) <= 100
    return report


def test_clpeak(packaged):
    run = packaged(CLPEAK)
    checked_report(run, {"global_bandwidth_v1_local_offset": 20002})
    assert "Kernel launch latency" in run.stdout


def test_clfft(packaged):
    run = packaged(CLFFT)
    report = checked_report(run, {"fft_fwd": 22, "transpose_square": 22})
    assert total(report["transfers"], kind="write") == 3
    for row in report["call_paths"]:
        if row["name"] == "fft_fwd":
            assert "clfftEnqueueTransform" in [frame["function"] for frame in row["frames"]]


def test_ffmpeg(packaged):
    bare, run = packaged(FFMPEG, "bare"), packaged(FFMPEG)
    assert (run.stdout, run.stderr) == (bare.stdout, bare.stderr)
    report = checked_report(run,
                            dict.fromkeys(("avgblur_horiz", "avgblur_vert", "unsharp_local"), 60))
    for kind in ("write", "read"):
        assert total(report["transfers"], kind=kind) == 60
        assert total(report["transfers"], "bytes", kind=kind) == 20 * 320 * 240 * 3 // 2


def test_the_example_solver(trace, real_driver):
    run = trace(BUILD / "examples/heat", 64, 3, driver=real_driver)
    iterations = int(run.stdout.split()[2])
    checked_report(run, {
        "stencil": 3 + iterations,
        "axpby": 3 + 3 * iterations,
        "partial_dot": 3 + 2 * iterations
    })
    assert 0 < float(run.stdout.split()[-2]) < 100
