"""The HTML page of large runs: its size, the time to write and open it, and the writer's memory."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from _runs import Targets, report_usage
from browser import Browser
from mpi_harness import make_job
from pages import long_trace, sample_trace

MAX_MB, MAX_OPEN_SECONDS = 20, 3
NOISE = 1.15  # allowed on top of flat memory


def measure(browser, targets, name, source):
    """Prints a row, and returns the writer's peak memory."""
    page = source.with_suffix(".html")
    usage = report_usage("--format", "html", "-o", page, source)
    times = []
    for _ in range(3):
        start = time.monotonic()
        browser.open(page)
        times.append(time.monotonic() - start)
        assert browser.texts("#timeline h2") and not browser.errors
    print(f"{name}: written in {usage.seconds:.2f} s with {usage.peak_mb:.0f} MB")
    targets.check("  MB of page", page.stat().st_size / 1e6, MAX_MB)
    targets.check("  seconds to open and paint", statistics.median(times), MAX_OPEN_SECONDS)
    return usage.peak_mb


def main():
    targets = Targets()
    with tempfile.TemporaryDirectory(prefix="clprof-html-") as name, Browser() as browser:
        folder = Path(name)
        short, long = (measure(browser, targets, f"{commands:,} commands",
                               long_trace(folder / "trace", commands))
                       for commands in (1_000_000, 10_000_000))
        measure(browser, targets, "1,024 ranks", make_job(folder / "job", 1024, 40))
        measure(browser, targets, "20,000 stacks", sample_trace(folder / "crowd", "crowded"))
    targets.check("growth of memory with 10 times the commands", long / short, NOISE)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
