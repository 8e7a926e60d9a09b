"""The exports' time and size, and that their memory does not grow with the number of commands."""

import sys
import tempfile
from pathlib import Path

from _runs import Targets, report_usage
from mpi_harness import make_job

SHORT, LONG = 200_000, 1_000_000
MAX_BYTES_PER_COMMAND = 7  # of further memory; keeping one number for each would take more


def main():
    targets = Targets()
    with tempfile.TemporaryDirectory(prefix="clprof-streaming-") as name:
        output = Path(name, "output")
        traces = [make_job(Path(name, str(count)), 1, 20, count // 20) for count in (SHORT, LONG)]
        for form in "perfetto", "folded", "sqlite":
            short, long = (report_usage("--format", form, "-o", output, trace) for trace in traces)
            print(f"{LONG:,} commands as {form}: {output.stat().st_size / 1e6:.0f} MB in "
                  f"{long.seconds:.2f} s, with {long.peak_mb:.0f} MB of memory")
            targets.check(f"  bytes of memory for each command after the first {SHORT:,}",
                          (long.peak_mb - short.peak_mb) * 1e6 / (LONG - SHORT),
                          MAX_BYTES_PER_COMMAND, 1)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
