"""PAPI counters, LIKWID markers and NVTX ranges, on a stand-in for their libraries."""

import re

import pytest

from timed import TIMERS, stand_in, with_timers


@pytest.fixture
def counted(trace, tmp_path):
    """Runs a program with the stand-in, or an unrelated library, under each library's name."""
    program = with_timers("regions_counted.c", "-rdynamic", opencl=False)

    def run(*events, present=True, **settings):
        folder = tmp_path / "libraries"
        folder.mkdir()
        for name in "libpapi.so", "liblikwid.so", "libnvToolsExt.so":
            (folder / name).symlink_to(stand_in() if present else TIMERS)
        return trace(program, *events, via="bare", LD_LIBRARY_PATH=folder, **settings)
    return run


def test_counters_are_read_around_each_visit(counted):
    run = counted("X3", "X0", "X0", "TYPO", "X3", CLPROF_COUNTERS=" X1, X2\r")
    assert "X3=1200" in run.stdout
    for name, third in ("first", 0), ("second", 615), ("thread", 615):
        assert re.search(f"^{name} .* 205 +410 +{third}$", run.stdout, re.M), run.stdout
    assert run.stderr.splitlines() == [
        "clprof: cannot count X0: Not supported; timing goes on without it",
        "clprof: cannot count TYPO: Event does not exist; timing goes on without it"]


def test_markers_mirror_the_regions(counted):
    words = [line.split() for line in counted(CLPROF_MARKERS="LIKWID,nvtx").stdout.splitlines()]
    likwid, nvtx = (" ".join(w[1] for w in words if w[:1] == [tool]) for tool in ("likwid", "nvtx"))
    visits = "+{0} +inner -inner +inner -inner -{0}".format
    assert likwid == (f"init thread {visits('first')} {visits('second')} "
                      f"thread {visits('thread')} close")
    assert nvtx == re.sub(r"-\w+", "-", " ".join(map(visits, ["first", "second", "thread"])))


def test_missing_libraries_are_named_once_and_timing_goes_on(counted):
    run = counted("X1", "X2", present=False, CLPROF_MARKERS="likwid nvtx vtune")
    assert [line.split()[1] for line in run.stderr.splitlines()] == [
        "CLPROF_MARKERS:", "liblikwid.so", "libnvToolsExt.so", "libpapi.so"]
    assert re.search(r"^second +1 ", run.stdout, re.M)
