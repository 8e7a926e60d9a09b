"""The CI gate on traced programs."""

import json
import re
import shutil

import pytest

from gate import compare, record, regressions, rows_with
from harness import (LINK_TIMERS, PROGRAMS, PYTHON, build, clprof_report, execute, line_of,
                     need_command, need_module, report, total)
from mpi_harness import make_job

NOISE = {"SIM_RUN_NOISE": 3, "SIM_LAUNCH_NOISE": 10, "GATE_LAUNCHES": 100, "GATE_STAGE": 0}


def at(marker, source="gate.c"):
    return f"{source}:{line_of(source, marker)}"


@pytest.fixture(scope="module")
def gate(trace):
    return lambda **settings: trace("gate.c", SIM_MODE="virtual", **settings).folder


@pytest.fixture(scope="module")
def base(gate):
    return gate()


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("noisy")
    record(folder / "base", 10, SIM_SEED=1, SIM_KERNEL_NS="1e5", **NOISE)
    record(folder / "same", 10, SIM_SEED=2, SIM_KERNEL_NS="1e5", **NOISE)
    record(folder / "slow", 10, SIM_SEED=3, SIM_KERNEL_NS="1e5,k1=1.15e5", **NOISE)
    clprof_report("--format", "json", "-o", folder / "base.json", folder / "base")
    return folder


def test_noise_passes(noisy):
    result = compare(noisy / "base", noisy / "same", status=0)
    assert result["tested"] and result["base_runs"] == result["new_runs"] == 10


def test_a_slower_kernel_comes_first_with_interval_and_line(noisy):
    result = compare(noisy / "base", noisy / "slow", status=1)
    assert regressions(result) == [("k1", "time")]
    row = result["rows"][0]
    assert 0.05 < row["low"] < 0.15 < row["high"] < 0.25
    assert at("numbered") in row["caller"]
    for form in ("text", "markdown"):
        text = clprof_report("compare", "--format", form, noisy / "base", noisy / "slow", status=1)
        assert f"{row['change']:+.1%}" in text.stdout and at("numbered") in text.stdout
        assert f"{row['low']:+.1%} to {row['high']:+.1%}" in text.stdout


def test_a_faster_kernel_passes_as_improved(noisy):
    result = compare(noisy / "slow", noisy / "base", status=0)
    assert [row["name"] for row in rows_with(result, "improved")] == ["k1"]


def test_a_baseline_is_small_and_gives_what_its_traces_give(noisy):
    assert (noisy / "base.json").stat().st_size < 4000
    assert (compare(noisy / "base.json", noisy / "slow", status=1)
            == compare(noisy / "base", noisy / "slow", status=1))


@pytest.mark.parametrize("resave", [
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: json.dumps(json.loads(text, parse_int=float), sort_keys=True).encode(),
], ids=["crlf", "bom", "utf-16", "floats"])
def test_a_baseline_saved_another_way_still_loads(noisy, tmp_path, resave):
    (tmp_path / "base.json").write_bytes(resave((noisy / "base.json").read_text()))
    assert (compare(tmp_path / "base.json", noisy / "slow", status=1)
            == compare(noisy / "base.json", noisy / "slow", status=1))


def test_a_baseline_that_went_through_jq_still_loads(noisy, tmp_path):
    text = execute([need_command("jq"), "-S", ".", noisy / "base.json"]).stdout
    (tmp_path / "base.json").write_text(text)
    assert regressions(compare(tmp_path / "base.json", noisy / "slow", status=1)) == [
        ("k1", "time")]


def test_with_one_run_a_side_the_threshold_decides_and_says_so(gate, base):
    slower = gate(SIM_KERNEL_NS="k0=1060")
    text = " ".join(clprof_report("compare", base, slower, status=1).stdout.split())
    assert "threshold alone decides: 5 runs a side would do" in text
    assert compare(base, slower, status=1)["rows"][0]["change"] == pytest.approx(0.06)
    compare("--threshold", "6", base, slower, status=0)


def test_traces_folders_and_profiles_are_interchangeable(gate, base, tmp_path):
    slower = gate(SIM_KERNEL_NS="k0=2000")
    clprof_report("--format", "json", "-o", tmp_path / "profile.json", base)
    expected = compare(base, slower, status=1)
    assert compare(base / "trace.bin", slower / "trace.bin", status=1) == expected
    assert compare(tmp_path / "profile.json", slower, status=1) == expected


@pytest.mark.parametrize("settings", [{"GATE_WARM_UP_NS": 10**8}, {"GATE_COLD_LAUNCHES": 10}])
def test_warm_up_launches_do_not_decide(gate, base, settings):
    assert not rows_with(compare(base, gate(**settings), status=0), "unsure")


@pytest.mark.parametrize("slow_of_ten, status", [(1, 0), (3, 1)])
def test_a_slowdown_counts_from_a_fifth_of_the_launches(gate, slow_of_ten, status):
    pattern = "/".join(["1000"] * (10 - slow_of_ten) + ["9000"] * slow_of_ten)
    compare(gate(GATE_LAUNCHES=100), gate(GATE_LAUNCHES=100, SIM_KERNEL_NS=f"k0={pattern}"),
            status=status)


@pytest.mark.parametrize("settings, size", [
    ({"GATE_SMALL_NS": 1500}, "8 / auto"),
    ({"GATE_BOUNDARY_NS": 15000}, "64 / auto"),
], ids=["size", "caller"])
def test_one_slow_work_size_or_caller_does_not_hide(gate, base, settings, size):
    [row] = rows_with(compare(base, gate(**settings), status=1), "regressed")
    assert (row["name"], row["part"], row["size"], row["change"]) == ("stage", True, size, 0.5)
    assert at("boundary") in row["caller"]


def test_a_slow_caller_is_found_though_the_program_was_rebuilt_in_place(trace, tmp_path):
    program = shutil.copy(build("gate.c"), tmp_path / "app")
    base = trace(program, SIM_MODE="virtual").folder
    shutil.copy(build("gate.c", "-O1"), program)
    new = trace(program, SIM_MODE="virtual", GATE_BOUNDARY_NS=15000).folder
    [row] = rows_with(compare(base, new, status=1), "regressed")
    assert row["change"] == 0.5 and at("boundary") in row["caller"]


def test_fewer_short_launches_are_no_slowdown(gate):
    many, few = (gate(GATE_INTERIOR_NS=100, GATE_INTERIOR=count) for count in (100, 10))
    assert not rows_with(compare(many, few, status=0), "unsure")


@pytest.mark.parametrize("settings, name, metric, new, marker", [
    ({"GATE_INTERIOR": 110}, "stage", "launches", 117, "interior"),
    ({"GATE_WRITE_BYTES": 1051}, "write", "bytes", 1051, "write"),
    ({"GATE_BUFFER_BYTES": 100000}, "memory", "peak_bytes", 104096, None),
    ({"GATE_LEAK_BYTES": 16}, "memory", "leaked_bytes", 16, "leak"),
])
def test_exact_figures_need_no_statistics(gate, base, settings, name, metric, new, marker):
    [row] = rows_with(compare(base, gate(**settings), status=1), "regressed")
    assert (row["name"], row["metric"], row["new"]) == (name, metric, new)
    assert marker is None or at(marker) in row["caller"]


def edited_profile(folder, path, edit):
    profile = report(folder)
    edit(profile)
    path.write_text(json.dumps(profile))
    return path


@pytest.mark.parametrize("wall_ns, max_ns, status", [(1900, 1000, 0), (2000, 200, 1)])
def test_regions_are_compared_without_their_longest_visit(base, tmp_path, wall_ns, max_ns, status):
    def side(name, **times):
        regions = [{"path": ["ocean", "halo"], "count": 10, **times}]
        return edited_profile(base, tmp_path / name, lambda it: it.update(regions=regions))

    result = compare(side("base.json", wall_ns=1000, max_ns=100),
                     side("new.json", wall_ns=wall_ns, max_ns=max_ns), status=status)
    assert regressions(result) == [("ocean/halo", "region_time")] * status


@pytest.mark.parametrize("settings, slower", [
    ({"GATE_FIRST_MS": 900}, []), ({"GATE_EACH_MS": 250}, ["ocean", "ocean/halo"])])
def test_regions_of_a_traced_program_are_compared(trace, settings, slower):
    program = build("gate_regions.c", *LINK_TIMERS)
    # Host times are noisy on a busy machine, so the threshold is far from both cases.
    result = compare("--threshold", 700, trace(program).folder, trace(program, **settings).folder,
                     status=1 if slower else 0)
    assert sorted(regressions(result)) == [(name, "region_time") for name in slower]
    assert [row["name"] for row in rows_with(result, "added")] == (["ice"] if slower else [])


def test_namesakes_from_one_line_are_reported_as_ambiguous(base, tmp_path):
    def add_namesake(profile):
        profile["kernels"].append({**profile["kernels"][0], "label": "stage #2"})

    twins = edited_profile(base, tmp_path / "twins.json", add_namesake)
    assert "ambiguous" in compare(twins, twins, status=0)["warnings"][0]


@pytest.mark.parametrize("names, titles", [
    (["_ZTSZ4mainE4step", "_Z4blurPf"], ["main::step", "blur"]),
    (["_Z4blurPd", "_Z4blurPf"], ["_Z4blurPd", "_Z4blurPf"])], ids=["distinct", "overloads"])
def test_mangled_kernels_are_shown_and_matched_as_in_the_report(base, tmp_path, names, titles):
    def side(path, steady_ns):
        kernels = [{"name": name, "label": name, "count": 9, "total_ns": 9 * steady_ns,
                    "steady_ns": steady_ns} for name in names]
        return edited_profile(base, tmp_path / path, lambda it: it.update(kernels=kernels))

    sides = side("base.json", 100000), side("new.json", 200000)
    for form in "text", "markdown", "html":
        text = clprof_report("compare", "--format", form, *sides, status=1).stdout
        assert all(title in text for title in titles) and ("_Z" in text) == (names == titles)
    assert sorted(regressions(compare(*sides, status=1))) == [(n, "time") for n in sorted(names)]
    compare("--ignore", "blur", "--ignore", "main::*", *sides, status=0)


def test_overloads_are_told_apart_in_what_fails_nothing(base, tmp_path):
    def side(path, first_ns):
        kernels = [{"name": name, "label": name, "count": 9, "total_ns": 8000 + first_ns,
                    "steady_ns": 1000, "first_count": 1, "first_ns": first_ns}
                   for name in ("_Z4blurPd", "_Z4blurPf")]
        return edited_profile(base, tmp_path / path, lambda it: it.update(kernels=kernels))

    text = clprof_report("compare", side("base.json", 1000), side("new.json", 9000)).stdout
    assert re.findall(r"(\S+) +first launch", text) == ["_Z4blurPd", "_Z4blurPf"]


def test_added_and_removed_kernels_are_listed(gate, base):
    result = compare(base, gate(GATE_FIRST=1), status=0)
    assert [row["name"] for row in rows_with(result, "added")] == ["k2"]
    assert [row["name"] for row in rows_with(result, "removed")] == ["k0"]


@pytest.mark.parametrize("settings, cause", [
    ({"GATE_KERNELS": 0, "GATE_STAGE": 0}, "empty"),
    ({"GATE_ABORT": 1, "status": -6}, "incomplete"),
    ({"GATE_FIRST": 5, "GATE_STAGE": 0}, "no kernel in common"),
    ({"CLPROF_DEVICE": 0}, "device time"),
])
def test_an_unusable_run_never_passes(gate, base, settings, cause):
    other = gate(**settings)
    for sides in ((base, other), (other, base)):
        message = clprof_report("compare", *sides, status=2).stderr
        assert cause in message and str(other) in message


@pytest.mark.parametrize("harm", ["cut", "missing"])
def test_one_bad_run_among_many_never_passes(noisy, tmp_path, harm):
    shutil.copytree(noisy / "same", tmp_path / "new")
    victim = sorted((tmp_path / "new").glob("*/trace.bin"))[4]
    if harm == "cut":
        victim.write_bytes(victim.read_bytes()[:victim.stat().st_size * 3 // 4])
    else:
        victim.unlink()
    message = clprof_report("compare", noisy / "base", tmp_path / "new", status=2).stderr
    assert str(victim.parent) in message and "incomplete" in message


def test_a_trace_cut_anywhere_near_its_end_never_passes(base, tmp_path):
    whole = (base / "trace.bin").read_bytes()
    for lost in [*range(1, 48), *range(48, len(whole), len(whole) // 40)]:
        (tmp_path / "cut.bin").write_bytes(whole[:-lost])
        assert "cut.bin" in clprof_report("compare", base, tmp_path / "cut.bin", status=2).stderr


def test_a_folder_of_ranks_is_one_run_and_needs_them_all(tmp_path):
    whole, short = (make_job(tmp_path / name, 4, 2, 16) for name in ("whole", "short"))
    assert compare(whole, short, status=0)["base_runs"] == 1
    (short / "trace.2.bin").unlink()
    assert "incomplete" in clprof_report("compare", whole, short, status=2).stderr


def test_an_estimated_time_is_judged_with_its_interval(gate):
    common = {"GATE_KERNELS": 1, "GATE_STAGE": 0, "GATE_LAUNCHES": 4000}
    sampled = {"CLPROF_OVERHEAD": 5, "SIM_EVENT_COST_NS": 7500, "SIM_LAUNCH_COST_NS": 10000}
    exact = gate(SIM_KERNEL_NS="500/1500", **common)
    slower = gate(SIM_KERNEL_NS="1500/4500", **common, **sampled)
    assert report(slower)["kernels"][0]["sites"][0]["steady_error_ns"] > 0
    row = compare(exact, slower, status=1)["rows"][0]
    assert row["estimated"] and row["low"] < row["change"] < row["high"]


@pytest.mark.parametrize("key", ["total_error_ns", "steady_error_ns"])
@pytest.mark.parametrize("error, verdict", [(0.1, "regressed"), (0.6, "unsure")])
def test_the_wider_interval_of_an_estimate_holds(base, tmp_path, key, error, verdict):
    def double_k0(profile):
        [site] = next(row for row in profile["kernels"] if row["name"] == "k0")["sites"]
        site.update(steady_ns=2000, total_error_ns=1, steady_error_ns=1)
        site[key] = error * site[key.replace("_error", "")]

    new = edited_profile(base, tmp_path / "new.json", double_k0)
    row = compare(base, new, status=None)["rows"][0]
    assert (row["name"], row["verdict"]) == ("k0", verdict)
    assert row["low"] == pytest.approx(2 * (1 - error) - 1)


@pytest.fixture(scope="module")
def arrays(trace, tmp_path_factory, real_driver):
    need_module("pyopencl")
    cache = tmp_path_factory.mktemp("cache")
    return lambda *arguments: trace(PYTHON, PROGRAMS / "gate_arrays.py", *arguments,
                                    driver=real_driver, XDG_CACHE_HOME=cache,
                                    PYOPENCL_NO_CACHE=None).folder


def test_pyopencl_kernels_match_across_cache_states_and_edits(arrays):
    cold, warm, edited = arrays(100, 4), arrays(100, 4), arrays(20000, 8)
    for folder, origin in ((cold, "Source"), (warm, "Binary")):
        assert total(report(folder)["calls"], name=f"clCreateProgramWith{origin}") > 0
    # Real times are noisy, so only the edited kernel's may count.
    lenient = ["--threshold", "1000000000", "--threshold", "spin=1000"]
    result = compare(*lenient[:2], cold, warm, status=0)
    assert {row["verdict"] for row in result["rows"]} == {"same"} and not result["warnings"]

    result = compare(*lenient, cold, edited, status=1)
    assert regressions(result) == [("spin", "time")] and not result["warnings"]
    assert at("spin", "gate_arrays.py") in result["rows"][0]["caller"]
    reductions = [row for row in result["rows"]
                  if row["metric"] == "launches" and row["name"] == "reduce_kernel_stage1"]
    assert sorted((row["base"], row["new"]) for row in reductions) == [(4, 4), (4, 8)]
    assert any(at("max", "gate_arrays.py") in (row["caller"] or "") for row in reductions)
