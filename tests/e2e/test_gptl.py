"""GPTL's entry points, from C and from Fortran."""

import re

import pytest

import harness
import mpi_harness
import timed
import timer_files
from timer_files import further, pick, trees

BANNER = "***** GLOBAL STATISTICS *****\n"  # perf_mod's to write, and PACE looks for it


def stats(path):
    return timer_files.stats(BANNER + path.read_text())


def test_c_calls(tmp_path):
    assert timed.run(tmp_path, [timed.build("gptl_calls.c")]).stderr == ""
    text = (tmp_path / "timing.7").read_text()
    rows, = trees(text)
    assert list(rows) == ["outer", "outer/inner", "outer/handle", "a:added"]
    assert pick(rows["a:added"], "called wall max") == [3, 1.5, 0.5]
    summary = (tmp_path / "timing.summary").read_text()
    assert (tmp_path / "twice").read_text().count("\nname ") == 2 * summary.count("\nname ") == 2
    assert "*****" not in text + summary


@pytest.mark.parametrize("mpi", mpi_harness.MPIS)
def test_a_c_communicator_of_either_mpi(tmp_path, mpi):
    timed.run(tmp_path, [timed.build("gptl_calls.c", mpi=mpi)], mpi)
    rows = stats(tmp_path / "timing.summary")
    assert pick(rows["a:added"], "processes count total") == [3, 9, 4.5]
    assert rows["barrier"]["count"] == 3


def test_each_failure_is_one_line_and_may_end_the_program(tmp_path):
    done = timed.run(tmp_path, [timed.build("gptl_calls.c"), "errors"], status=1)
    assert done.stdout == "about to fail\n"
    assert [line[:8] for line in done.stderr.splitlines()] == ["clprof: "] * 13
    assert "cannot write /dev/full: No space left on device" in done.stderr


@pytest.mark.parametrize("via", ["bare", "preload"])
def test_queries_read_one_timer_of_one_thread(trace, via):
    run = trace(timed.build("gptl_calls.c"), "queries", via=via, OMP_WAIT_POLICY="passive")
    assert run.stdout.split()[:-1] == ["halo", "ocean", "a:halo", "work"]
    assert [line[:16] for line in run.stderr.splitlines()] == ["clprof: GPTLget_"] * 5


def test_memory_is_in_kib(tmp_path):
    done = timed.run(tmp_path, [timed.build("gptl_calls.c"), "memory"])
    assert 32 < float(re.match(r"full sysmem size=\S+ MB rss=(\S+) MB", done.stdout)[1]) < 64


def test_an_event_code_is_an_option(tmp_path):
    done = timed.run(tmp_path, [timed.build("gptl_calls.c"), "X4"], LD_PRELOAD=timed.stand_in())
    assert "40 0 40\n" in done.stdout
    assert further((tmp_path / "timing.0").read_text(), "Self time")["counted"][2] == 40


def test_numbers_have_a_decimal_point_in_any_locale(tmp_path):
    harness.execute([harness.need_command("localedef"), "-i", "de_DE", "-f", "ISO-8859-1",
                     tmp_path / "comma"])
    done = timed.run(tmp_path, [timed.build("gptl_calls.c")], LOCPATH=tmp_path, LC_ALL="comma")
    assert done.stdout == "0,5\n"
    assert trees((tmp_path / "timing.7").read_text())[0]["a:added"]["wall"] == 1.5
    assert stats(tmp_path / "timing.summary")["a:added"]["max"] == 1.5


@pytest.mark.parametrize("naming", ["-funderscoring", "-fno-underscoring", "-fsecond-underscore"])
def test_fortran_calls(tmp_path, naming):
    timed.run(tmp_path, [timed.build("gptl_calls.F90", naming, "-Wno-unused-parameter")])
    text = (tmp_path / "tree").read_text()
    assert text.startswith("the banner\n")
    assert {path: row["called"] for path, row in trees(text)[0].items()} == {
        "p:padded": 1, "padded": 4}
    assert stats(tmp_path / "stats")["padded"]["total"] == 2
