"""The memory that the JSON profile of 20,000 sites takes to write, beside the text report's."""

import sys
import tempfile
from pathlib import Path

import harness
from _runs import Targets
from pages import sample_trace

MAX_RATIO = 1.5


def peak_mb(trace, form):
    usage = harness.execute(["/usr/bin/time", "-f", "%M", harness.REPORT, "--format", form,
                             "-o", "/dev/null", trace]).stderr
    return int(usage.split()[-1]) * 1024 / 1e6


def main():
    targets = Targets()
    with tempfile.TemporaryDirectory(prefix="clprof-json-") as folder:
        trace = sample_trace(Path(folder, "crowd"), "crowded")
        text_mb, json_mb = peak_mb(trace, "text"), peak_mb(trace, "json")
    print(f"20,000 sites: {text_mb:.0f} MB for text, {json_mb:.0f} MB for JSON")
    targets.check("JSON's memory over the text report's", json_mb / text_mb, MAX_RATIO)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
