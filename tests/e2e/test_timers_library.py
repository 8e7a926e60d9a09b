"""clprof.h and libclprof-timers.so: what they declare, export and need."""

import re

import pytest

from harness import ROOT, TRACER, build, execute, exports
from timed import TIMERS, flags


def declared():
    header = (ROOT / "timers/clprof.h").read_text()
    return set(re.findall(r"\b(clprof_\w+)\(", header[:header.index("#else")]))


@pytest.mark.parametrize("compiler, standard", [("cc", "c99"), ("c++", "c++11")])
@pytest.mark.parametrize("disabled, output", [(False, "3 visits, 8 bytes\n"),
                                              (True, "0 visits, 0 bytes\n")])
def test_every_call_builds_with_and_without_the_library(trace, compiler, standard, disabled,
                                                        output):
    options = ["-DCLPROF_DISABLE"] if disabled else flags("clprof")
    program = build("regions_every_call.c", f"-std={standard}", "-pedantic", *options,
                    compiler=compiler, opencl=False)
    assert trace(program, via="bare").stdout == output


def test_every_call_is_exported_tried_and_in_the_manual():
    for path in "tests/programs/regions_every_call.c", "docs/man/clprof.3", "docs/regions.md":
        assert not declared() - set(re.findall(r"clprof_\w+", (ROOT / path).read_text())), path
    assert declared() <= exports(TIMERS) & exports(TRACER)
    others = {name for name in exports(TIMERS) - declared() if "gptl" not in name.lower()}
    assert others == {"clprof_engine_v1", "clprof_engine_v2"}


def test_the_library_needs_only_libc():
    needed = re.findall(r"NEEDED +(\S+)", execute(["objdump", "-p", TIMERS]).stdout)
    assert [name for name in needed if not re.match(r"lib(c|dl|pthread)\.|ld-", name)] == []
