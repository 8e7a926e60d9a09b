"""What GPTL has and CIME's fork of it lacks: calls, options, the namelist and the module."""

import re

import pytest

import harness
import mpi_harness
import timed
from harness import BUILD, ROOT
from timer_files import further, pick, trees


def scenario(folder, name, options=None, text=None, mpi=None, **settings):
    """With the options in a namelist, or with that as the file's text."""
    command = [timed.build("gptl_upstream.c", mpi=mpi), name]
    if options or text:
        (folder / "nl").write_bytes((text or f"&gptlnl {options} /").encode())
        command.append("nl")
    return timed.run(folder, command, mpi, **settings)


@pytest.mark.parametrize("options", [None, "profile_ovhd=T"])
def test_a_handle_is_refused_with_another_name(tmp_path, options):
    assert scenario(tmp_path, "handles", options).stderr.splitlines() == [
        f'clprof: the handle of "{own}" was passed with "{other}"'
        for own, other in [("one", "two"), ("one", "on"), ("one", "two"), ("two", "six")]]


@pytest.mark.parametrize("via", ["bare", "preload"])
def test_the_latest_call_under_any_parent(trace, via):
    trace(timed.build("gptl_upstream.c"), "latest", via=via)


def test_resetting_one_timer_leaves_the_others_extremes(tmp_path):
    scenario(tmp_path, "reset")
    first, second = trees((tmp_path / "timing.0").read_text())
    assert pick(first["kept"], "called wall max min") == [2, 8, 7, 1]
    assert pick(first["zeroed"], "called wall max min") == [3, 5, 2, 1]
    assert list(second) == ["kept"]


@pytest.mark.parametrize("options", [None, "profile_ovhd=T"])
def test_errors_and_warnings_are_counted(tmp_path, options):
    assert len(scenario(tmp_path, "faults", options).stderr.splitlines()) == 5


@pytest.mark.parametrize("mpi", mpi_harness.MPIS)
@pytest.mark.parametrize("only, ranks_heard", [("F", 3), ("T", 1)])
def test_only_rank_0_may_be_heard(tmp_path, mpi, only, ranks_heard):
    said = scenario(tmp_path, "faults", f"onlyprint_rank0={only}", mpi=mpi).stderr
    assert said.count("GPTLmem_growth") == 3  # before MPI_Init
    for words in '"unknown"', "already been called", "still open", '"late"':
        assert said.count(words) == ranks_heard


def test_an_option_that_cannot_be_served_says_so(tmp_path):
    assert re.findall(r"(?m)^clprof: GPTLsetoption: (.*) has no effect: ",
                      scenario(tmp_path, "refusals").stderr) == [
        "a derived event", "GPTLmultiplex", "GPTLwall", "GPTLsync_mpi", "GPTLprint_method"]


def growth(text):
    return re.findall(r"(?m)^(\w+ [\w ]+) RSS grew to +\d+\.\d\d MB$", text)


def test_growth_is_reported_from_the_given_percentage(tmp_path):
    done = scenario(tmp_path, "memory", "dopr_memusage=T mem_growth=50")
    assert growth(done.stderr) == ["Begin large", "End large"]
    assert int(re.fullmatch(r"end rusage usr=.* maxrss=(\d+) KB .*\n", done.stdout)[1]) > 288 << 10
    assert "End a little more" in growth(scenario(tmp_path, "memory", "dopr_memusage=T").stderr)
    assert scenario(tmp_path, "memory").stderr == ""


def test_each_rank_reports_its_growth_in_a_file(tmp_path):
    scenario(tmp_path, "memory", "dopr_memusage=T mem_growth=50", mpi="openmpi", ranks=2)
    for rank in "01":
        assert growth((tmp_path / f"procsiz.00000{rank}").read_text())[-1] == "End large"


def test_events_have_names_and_come_from_the_namelist(tmp_path):
    scenario(tmp_path, "events", LD_PRELOAD=timed.stand_in())
    done = scenario(tmp_path, "tree", "abort_on_error=T eventlist='X1', 'bad'\n \"X2\" "
                    "eventlist( 9 ) = 'X3'", LD_PRELOAD=timed.stand_in())
    assert "cannot count bad" in done.stderr
    assert further(done.stderr, "Self time")["outer"][2:] == [10, 20, 30]


@pytest.mark.parametrize("option, words", [
    ("dopr_preamble", "A timer has a row"), ("dopr_threadsort", "Same stats sorted"),
    ("dopr_multparent", "Multiple parent info"), ("overhead", "wallclock seconds")])
def test_a_part_of_the_file_can_be_left_out(tmp_path, option, words):
    assert words in scenario(tmp_path, "tree").stderr
    text = scenario(tmp_path, "tree", f"{option}=F").stderr
    assert words not in text and trees(text)[0]["outer/part"]["wall"] == 2


def test_percentages_are_of_the_first_timer(tmp_path):
    text = scenario(tmp_path, "tree", "percent=T").stderr
    assert further(text, "Self time on thread 0")["first"] == [8, 8, 100]
    assert further(text, "Self time on thread 1")["part"] == [2, 2, 25]


CLEAN = "&gptlnl\n depthlimit = 1\n verbose = .true.\n print_method = 'full_tree'\n/\n"


@pytest.mark.parametrize("text", [
    CLEAN, CLEAN.upper(), "\ufeff" + CLEAN.replace("\n", "\r\n"), "&other x=1 /\n" + CLEAN])
def test_spellings_of_one_namelist(tmp_path, text):
    said = scenario(tmp_path, "tree", text=text).stderr
    assert re.findall(r"GPTLsetoption: (.*)", said) == [
        "GPTLverbose = 1", "GPTLdepthlimit = 1", "GPTLprint_method = 4"]
    assert "outer/part" not in trees(said)[0]


@pytest.mark.parametrize("text, message", [
    ("&other /", "cannot read nl: it has no &gptlnl"),
    (CLEAN.replace("/", "wal=T /"), "nl:5: &gptlnl has no such variable: wal=T /"),
    (CLEAN.replace("/", "eventlist(100)='X' /"), "nl:5: eventlist has no such element"),
    (CLEAN.replace("/", "eventlist(0)='X' /"), "nl:5: eventlist has no such element"),
    (CLEAN.replace("/", "eventlist(1:2)='X' /"), "nl:5: eventlist takes a single subscript")])
def test_a_bad_namelist_sets_nothing_and_names_the_cause(tmp_path, text, message):
    line, = scenario(tmp_path, "tree", text=text, status=2).stderr.splitlines()
    assert message in line


def test_an_unknown_word_is_named(tmp_path):
    assert "nl: there is no utr 'sundial'" in scenario(tmp_path, "tree", "utr='sundial'").stderr


def test_an_engine_without_the_second_table_still_times(tmp_path):
    (tmp_path / "map").write_text("{ global: clprof_engine_v1; local: *; };")
    objects = [BUILD / f"obj/timers/{source.stem}.o" for source in ROOT.glob("timers/*.c")]
    harness.execute(["cc", "-shared", "-Wl,--version-script=map", *objects, "-o", "libclprof.so"],
                    tmp_path)
    said = scenario(tmp_path, "old_engine", LD_PRELOAD=tmp_path / "libclprof.so").stderr
    assert said.count("is too old") == 3


def test_the_module(tmp_path):
    (tmp_path / "gptlnl").write_text("&gptlnl overhead=F /")
    timed.run(tmp_path, [timed.build("gptl_module.f90")], LD_PRELOAD=timed.stand_in())
    text = (tmp_path / "tree").read_text()
    first, second = trees(text)
    assert "wallclock seconds" not in text
    assert {path: row["called"] for path, row in second.items()} == {
        "padded_INN": 3, "padded_INN/padded_FNL": 1}
    assert first["padded_imbal"]["called"] == 3 and first["padded_imbal"]["wall"] > 0
    slowest = first["padded_OUT"]["wall"] - first["padded_thdovr"]["wall"]
    assert 0.029 < slowest and first["padded_imbal"]["wall"] <= slowest / 2 + 1e-5


def test_c_and_fortran_agree_on_the_constants():
    in_c, in_fortran = (dict(re.findall(r"(GPTL\w+) = (\d+)", (ROOT / path).read_text()))
                        for path in ("timers/gptl/gptl.h", "timers/gptl/gptl_constants.inc"))
    assert in_c == {**in_fortran, "GPTL_EVENT_NAME_SIZE": "128"}
