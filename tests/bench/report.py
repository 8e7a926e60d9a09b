"""The speed and memory of the text report: of long traces, and of a short one with its symbols."""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import harness
from _runs import Targets, program, report_usage, spread
from packaged import FFMPEG
from pages import long_trace

SHORT, LONG, ROUNDS = 2_000_000, 20_000_000, 3
MIN_MILLIONS_A_SECOND, MIN_WITH_WAITS, MIN_WITH_LISTS = 7, 4, 3
MAX_MB, MAX_FFMPEG_SECONDS = 100, 0.5


def storm(folder, commands, threads=1, mode="real"):
    """Each thread makes one launch to warm up."""
    return harness.run(folder, program("launch_storm.c"), commands // threads - 1, 100, threads,
                       SIM_MODE=mode, SIM_KERNEL_NS=1000 if mode == "fast" else 100,
                       SIM_STATS=None).folder


def measure(trace, commands, repeats):
    """Mean seconds and peak MB."""
    runs = [report_usage("--jobs", 1, trace) for _ in range(repeats)]
    assert all(f" {commands:,} commands" in run.stdout for run in runs), runs[0].stdout
    return statistics.mean(run.seconds for run in runs), max(run.peak_mb for run in runs)


def main():
    with tempfile.TemporaryDirectory(prefix="clprof-report-") as name:
        folder = Path(name)
        # Trace, commands, and reports in a row. The short trace is read for as long as the long
        # one, or it would slip between disturbances that the long one cannot avoid.
        cases = {
            "launch_storm": (storm(folder / "long", LONG), LONG, 1),
            "a tenth of that": (storm(folder / "short", SHORT), SHORT, LONG // SHORT),
            "2 threads": (storm(folder / "threads", LONG, 2), LONG, 1),
            "a device clock that races": (storm(folder / "fast", LONG, mode="fast"), LONG, 1),
            "20 kernels, a read and a wait": (long_trace(folder / "steps", LONG), LONG, 1),
            "clFinish after each": (long_trace(folder / "waits", LONG, batch=1), LONG, 1),
            "a wait list for each": (long_trace(folder / "lists", LONG, queues=2), LONG, 1),
            "ffmpeg": (harness.run(folder / "ffmpeg", *FFMPEG, driver="pocl").folder, 300, 1),
        }
        os.sync()
        rounds = [[measure(*case) for case in cases.values()] for _ in range(ROUNDS)]

    print(f"Text report on one core: median (quartiles) of {ROUNDS} interleaved runs")
    print(f"{'':30}{'commands':>12}{'seconds':>22}{'MB':>7}")
    seconds, mb = {}, {}
    for (title, (_, commands, _)), runs in zip(cases.items(), zip(*rounds)):
        times, peaks = zip(*runs)
        seconds[title], mb[title] = statistics.median(times), statistics.median(peaks)
        print(f"{title:30}{commands:12,}{spread(times, 3):>22}{mb[title]:7.1f}")
    targets = Targets()
    for title, (_, commands, _) in cases.items():
        if commands == LONG:
            targets.check(f"{title}, million commands a second", LONG / 1e6 / seconds[title],
                          MIN_WITH_WAITS if "clFinish" in title else MIN_WITH_LISTS
                          if "list" in title else MIN_MILLIONS_A_SECOND, 1, at_least=True)
    targets.check("MB", max(mb.values()), MAX_MB, 1)
    targets.check("growth of time with ten times the trace",
                  seconds["launch_storm"] / seconds["a tenth of that"], LONG / SHORT)
    targets.check("whole MB more with ten times the trace",
                  int(mb["launch_storm"] - mb["a tenth of that"]), 0, 0)
    targets.check("seconds for ffmpeg", seconds["ffmpeg"], MAX_FFMPEG_SECONDS, 3)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
