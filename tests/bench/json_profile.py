"""The memory that the JSON profile of 20,000 sites takes to write, beside the text report's."""

import sys
import tempfile
from pathlib import Path

from _runs import Targets, report_usage
from pages import sample_trace

MAX_RATIO = 1.5


def main():
    targets = Targets()
    with tempfile.TemporaryDirectory(prefix="clprof-json-") as folder:
        trace = sample_trace(Path(folder, "crowd"), "crowded")
        text_mb, json_mb = (report_usage("--format", form, "-o", "/dev/null", trace).peak_mb
                            for form in ("text", "json"))
    print(f"20,000 sites: {text_mb:.0f} MB for text, {json_mb:.0f} MB for JSON")
    targets.check("JSON's memory over the text report's", json_mb / text_mb, MAX_RATIO)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
