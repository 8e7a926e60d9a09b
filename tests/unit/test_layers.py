"""Includes point one way, as docs/architecture.md says."""

import re
from pathlib import PurePath

import pytest

from harness import ROOT

MAY_USE = {
    "format": set(),
    "printers": {"format"},
    "timers": {"format", "printers"},
    "preload": {"format", "timers"},
    "launcher": {"format"},
    "analyzer": {"format", "printers"},
}
# Each may use those before it, and the headers directly in analyzer/.
ANALYZER = """model text symbols trace clocks profile json read source regions ranks explain advice
    report layouts csv export html compare report_mpi""".split()


def includes(folder):
    """(file, header) for each of the project's headers that a file in the folder includes."""
    found = [(source.relative_to(ROOT), PurePath(header))
             for source in (ROOT / folder).rglob("*.[ch]")
             for header in re.findall(r'^#include "(.+/.+)"', source.read_text(), re.MULTILINE)]
    assert found
    return found


@pytest.mark.parametrize("folder", MAY_USE)
def test_a_part_uses_only_what_it_may(folder):
    assert [pair for pair in includes(folder)
            if pair[1].parts[0] not in MAY_USE[folder] | {folder}] == []


def test_the_analyzers_folders_use_only_earlier_ones():
    between_folders = [pair for pair in includes("analyzer")
                       if all(len(path.parts) > 2 for path in pair)]
    assert [(source, header) for source, header in between_folders
            if ANALYZER.index(header.parts[1]) > ANALYZER.index(source.parts[1])] == []
