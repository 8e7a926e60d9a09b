"""The exports' time and size, and that their memory does not grow with the number of commands."""

import sys
import tempfile
from pathlib import Path

import harness
from mpi_harness import make_job

SHORT, LONG = 200_000, 1_000_000
MAX_BYTES_PER_COMMAND = 8  # of further memory; keeping one number for each would take more


def export(form, trace, output):
    """Seconds, peak bytes of memory, and bytes written."""
    done = harness.execute(["/usr/bin/time", "-f", "%e %M", harness.REPORT, "--format", form,
                            "-o", output, trace])
    seconds, kb = done.stderr.split()[-2:]
    return float(seconds), 1024 * int(kb), output.stat().st_size


def main():
    print(f"Exports of {LONG:,} commands; growth of memory from {SHORT:,}, in bytes a command")
    print("format     seconds       MB  bytes a command   growth")
    missed = False
    with tempfile.TemporaryDirectory(prefix="clprof-streaming-") as name:
        traces = [make_job(Path(name, str(count)), 1, 20, count // 20) for count in (SHORT, LONG)]
        for form in "perfetto", "folded", "sqlite":
            short, long = (export(form, trace, Path(name, "output")) for trace in traces)
            growth = (long[1] - short[1]) / (LONG - SHORT)
            met = growth < MAX_BYTES_PER_COMMAND
            missed |= not met
            print(f"{form:9} {long[0]:8.2f} {long[1] / 1e6:8.1f} {long[2] / LONG:16.0f} "
                  f"{growth:8.1f}  under {MAX_BYTES_PER_COMMAND}  {'met' if met else 'MISSED'}")
    return missed


if __name__ == "__main__":
    sys.exit(main())
