"""The speed and memory of the text report: of long traces, and of a short one with its symbols."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness

SHORT, LONG = 2_000_000, 20_000_000
STEP = 21  # commands in one time step of the generated program
MIN_MILLIONS_A_SECOND, MAX_MB, MAX_FFMPEG_SECONDS = 10, 100, 0.5
FFMPEG = ("-nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi"
          " -i testsrc=s=320x240 -frames:v 20 -vf format=yuv420p,hwupload,avgblur_opencl=3,"
          "unsharp_opencl,hwdownload,format=yuv420p -f null -").split()


def report_once(trace, expected):
    """Seconds and peak MB. GNU time forks from a small process, whose memory would count too."""
    start = time.monotonic()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", harness.REPORT, "--jobs", "1", trace],
                          capture_output=True, text=True, check=True)
    seconds = time.monotonic() - start
    assert expected in done.stdout, done.stdout
    return seconds, int(done.stderr.split()[-1]) * 1024 / 1e6


def measure(name, trace, commands):
    best = min(report_once(trace, f" {commands:,} commands") for _ in range(5))
    print(f"{name:10} {commands:12,} {best[0]:8.3f} {best[1]:8.1f}")
    return best


def main():
    generator = harness.build(harness.ROOT / "tests/bench/make_trace.c", f"-I{harness.ROOT}",
                              harness.ROOT / "tests/support/builder.c",
                              harness.BUILD / "obj/libformat.a", opencl=False)
    print("Text report on one core, best of 5; wait/N has a clFinish after every N commands")
    print("trace          commands  seconds       MB")
    with tempfile.TemporaryDirectory(prefix="clprof-report-") as folder:
        trace, results = Path(folder, "generated"), []
        for commands, batch in (SHORT, STEP), (LONG, STEP), (SHORT, 1):
            harness.execute([generator, trace, commands, batch])
            os.sync()
            results.append(measure(f"wait/{batch}", trace, commands))
        run = harness.run(Path(folder, "ffmpeg"), "ffmpeg", *FFMPEG, driver="pocl")
        ffmpeg = measure("ffmpeg", run.folder, 300)
    short, long, waiting = results
    checks = [
        ("ns a command", long[0] / LONG * 1e9, 1e3 / MIN_MILLIONS_A_SECOND),
        ("ns a command, with a clFinish after each", waiting[0] / SHORT * 1e9,
         1e3 / MIN_MILLIONS_A_SECOND),
        ("MB", long[1], MAX_MB),
        ("growth of time with 10 times the trace", long[0] / short[0], 10),
        ("whole MB more with 10 times the trace", int(long[1] - short[1]), 0),
        ("seconds for ffmpeg", ffmpeg[0], MAX_FFMPEG_SECONDS),
    ]
    for what, value, limit in checks:
        verdict = "met" if value <= limit else "MISSED"
        print(f"{what:44} {value:8.2f}  at most {limit:6.2f}  {verdict}")
    return any(value > limit for _, value, limit in checks)


if __name__ == "__main__":
    sys.exit(main())
