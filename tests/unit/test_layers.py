"""Dependencies point one way, as docs/architecture.md says: between folders, and between files.

A file depends on the headers that it includes, and on the files that define the symbols it uses.
NAME.c and NAME.h count as one.
"""

import graphlib
import re
from pathlib import PurePath

import pytest

from harness import BUILD, ROOT, execute

MAY_USE = {
    "format": set(),
    "printers": {"format"},
    "timers": {"format", "printers"},
    "probe": {"format"},
    "preload": {"format", "probe", "timers"},
    "launcher": {"format", "probe"},
    "analyzer": {"format", "printers"},
    "doctor": {"analyzer", "format", "probe", "replay"},
    "gate": {"analyzer", "format", "replay"},
    "replay": {"analyzer", "format"},
}
INTERPOSED = {"pthread_create"}  # libc's, which the tracer both wraps and calls
# From the bottom up. A folder may use those before it; "." stands for the part's own files.
LAYERS = {
    "preload": "base output stack core python host mpi opencl capture .".split(),
    "doctor": ["selftest", "."],
    "probe": ["memory", "python", "."],
    "timers": [".", "output", "input", "gptl", "fortran"],
    "analyzer": """base model symbols trace timeline profile json source regions graph ranks explain
        host path advice read table report compare export layouts html cli report_mpi""".split(),
}


def sources(part):
    return [path.relative_to(ROOT) for path in (ROOT / part).rglob("*.[ch]")]


def symbols(source, which):
    """Those of its object file. A header has none, nor has a source that this machine skips."""
    binary = BUILD / "obj" / source.with_suffix(".o")
    if source.suffix != ".c" or not binary.exists():
        return []
    return execute(["nm", "--extern-only", "--just-symbols", which, binary]).stdout.split()


def dependencies(part):
    """(file, file that it uses), without suffixes."""
    homes = {symbol: source for source in sources(part)
             for symbol in symbols(source, "--defined-only") if symbol not in INTERPOSED}
    assert homes, "run `make` first"
    found = set()
    for source in sources(part):
        used = [homes[symbol] for symbol in symbols(source, "--undefined-only") if symbol in homes]
        used += [PurePath(header) if "/" in header else source.with_name(header) for header
                 in re.findall(r'^#include "(.+)"', (ROOT / source).read_text(), re.MULTILINE)]
        found |= {(source.with_suffix(""), other.with_suffix("")) for other in used}
    return [(user, used) for user, used in found if user != used]


@pytest.fixture(scope="module", params=MAY_USE)
def part(request):
    return request.param, dependencies(request.param)


def test_a_part_uses_only_what_it_may(part):
    name, pairs = part
    assert [pair for pair in pairs if pair[1].parts[0] not in MAY_USE[name] | {name}] == []


def test_a_folder_uses_only_those_below_it(part):
    name, pairs = part

    def layer(path):
        return LAYERS.get(name, ["."]).index(str(path.parent.relative_to(name)))

    assert [(user, used) for user, used in pairs
            if used.parts[0] == name and layer(used) > layer(user)] == []


def test_no_files_form_a_circle(part):
    graph = graphlib.TopologicalSorter()
    for user, used in part[1]:
        graph.add(str(user), str(used))
    graph.prepare()
