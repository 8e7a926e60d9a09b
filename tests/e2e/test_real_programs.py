"""Programs from Debian on PoCL. The counts are those of Intel's OpenCL Intercept Layer."""

from harness import BUILD, need_command, total

FFMPEG = """-nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o
    -f lavfi -i testsrc=s=320x240 -frames:v 20 -vf
    format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,hwdownload,format=yuv420p
    -f framemd5 -""".split()


def checked_report(run, launches):
    report = run.report()
    assert {row["name"]: total(report["kernels"], name=row["name"])
            for row in report["kernels"]} == launches
    assert all(row["total_ns"] > 0 for row in report["kernels"])
    assert not any(report["lost"].values())
    assert max(map(len, run.text().splitlines())) <= 100
    return report


def test_clpeak(trace):
    run = trace(need_command("clpeak"), "--kernel-latency", driver="pocl")
    checked_report(run, {"global_bandwidth_v1_local_offset": 20002})
    assert "Kernel launch latency" in run.stdout


def test_clfft(trace):
    run = trace(need_command("clFFT-client"), *"-c -x 256 -y 256 -p 10".split(), driver="pocl")
    report = checked_report(run, {"fft_fwd": 22, "transpose_square": 22})
    assert total(report["transfers"], kind="write") == 3
    for row in report["call_paths"]:
        if row["name"] == "fft_fwd":
            assert "clfftEnqueueTransform" in [frame["function"] for frame in row["frames"]]


def test_ffmpeg(trace):
    bare, run = (trace(need_command("ffmpeg"), *FFMPEG, driver="pocl", via=via)
                 for via in ("bare", "preload"))
    assert (run.stdout, run.stderr) == (bare.stdout, bare.stderr)
    report = checked_report(run,
                            dict.fromkeys(("avgblur_horiz", "avgblur_vert", "unsharp_local"), 60))
    for kind in ("write", "read"):
        assert total(report["transfers"], kind=kind) == 60
        assert total(report["transfers"], "bytes", kind=kind) == 20 * 320 * 240 * 3 // 2


def test_the_example_solver(trace):
    run = trace(BUILD / "examples/heat", 64, 3, driver="pocl")
    iterations = int(run.stdout.split()[2])
    checked_report(run, {
        "stencil": 3 + iterations,
        "axpby": 3 + 3 * iterations,
        "partial_dot": 3 + 2 * iterations
    })
    assert 0 < float(run.stdout.split()[-2]) < 100
