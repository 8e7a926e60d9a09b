"""The gate's statistics, matching, settings and outputs, on baselines with chosen figures."""

import json
import random
import re

import pytest

from gate import compare, regressions, rows_with
from harness import ROOT, clprof_report, need_module

HOSTILE = ["</script><b>", "=1+1", 'a;b "c"', "a|b`c\\|d", "\x1b[2Jred\nnext", "a b", "a_b", "x-8"]


def group(times, count=10, path="main", lines="1", size="64", **more):
    counts = count if isinstance(count, list) else [count] * len(times)
    return {"global": size, "local": "", "caller": f"{path} (app.c:{lines})", "path": path,
            "lines": lines, "count": counts, "steady_ns": times, **more}


def kernel(name, *groups, options="", label=None):
    return {"name": name, "label": label or name, "options": options, "groups": groups}


def series(metric, name, values):
    return {"metric": metric, "name": name, "caller": "", "values": values}


@pytest.fixture
def baseline(tmp_path):
    def write(*kernels, series=(), **run):
        runs = [{"devices": "GPU (driver 1)", **run}] * len(kernels[0]["groups"][0]["count"])
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.json"
        path.write_text(json.dumps(
            {"schema": 1, "runs": runs, "kernel_series": kernels, "series": series}))
        return path

    return write


def time_row(result):
    [row] = [row for row in result["rows"] if row["metric"] == "time"]
    return row


# ---- Statistics ----

@pytest.mark.parametrize("sizes, spread, method", [
    ((10, 10), 10**6, "exact"), ((5, 14), 10**6, "exact"), ((20, 20), 10**6, "exact"),
    ((6, 7), 4, "permutation"), ((30, 25), 10**6, "asymptotic"), ((30, 25), 5, "asymptotic"),
])
def test_p_values_agree_with_scipy(baseline, sizes, spread, method):
    need_module("scipy")
    from scipy import stats

    def expected(new, base):
        if method != "permutation":
            return stats.mannwhitneyu(new, base, alternative="greater", method=method).pvalue
        ranks = stats.rankdata(new + base)
        return stats.permutation_test(
            (ranks[:len(new)], ranks[len(new):]), lambda first, _, axis: first.sum(axis),
            alternative="greater", vectorized=True).pvalue

    chance = random.Random(spread + sizes[0])
    samples = {}
    for number in range(12):
        shift = spread * (number - 3) // 8
        samples[f"k{number}"] = [
            [spread + offset + value for value in chance.choices(range(spread), k=size)]
            for size, offset in zip(sizes, (0, shift))]
    sides = timed_sides(baseline, samples)
    found = {row["name"]: row["p"] for row in compare(*sides, status=None)["rows"]
             if row["metric"] == "time"}
    assert found == pytest.approx(
        {name: expected(new, base) for name, (base, new) in samples.items()}, rel=1e-9, abs=0)


def timed_sides(baseline, samples):
    return [baseline(*(kernel(name, group(pair[side])) for name, pair in samples.items()))
            for side in (0, 1)]


def noisy(chance, deviation, scale=1, runs=10):
    return [round(10**6 * scale * chance.lognormvariate(0, deviation)) for _ in range(runs)]


@pytest.mark.parametrize("kernels, unlike, runs", [(1, 0, 10), (1, 0, 7), (20, 0, 10), (20, 1, 9)])
def test_t_tests_agree_with_scipy(baseline, kernels, unlike, runs):
    need_module("scipy")
    import numpy
    from scipy import special, stats

    chance = random.Random(runs)
    samples = {f"k{n}": [noisy(chance, 0.03 + unlike * n / 400, 1, 10),
                         noisy(chance, 0.03 + unlike * n / 400, 1.05 - n / 200, runs)]
               for n in range(kernels)}
    base, new = (numpy.log([pair[side] for pair in samples.values()]) for side in (0, 1))
    t, expected = stats.ttest_ind(new, base, axis=1, alternative="greater")
    if kernels > 1:  # Smyth's estimates, with whole degrees of freedom
        own = runs + 8
        variances = (10 * base.var(axis=1) + runs * new.var(axis=1)) / own
        logs = numpy.log(variances) - special.digamma(own / 2) + numpy.log(own / 2)
        spread = logs.var(ddof=1) - special.polygamma(1, own / 2)
        lent = max(n for n in range(1, 3 * kernels - 2) if special.polygamma(1, n / 2) >= spread)
        assert (lent < 20) == bool(unlike)
        shared = numpy.exp(logs.mean() + special.digamma(lent / 2) - numpy.log(lent / 2))
        moderated = (own * variances + lent * shared) / (own + lent)
        expected = stats.t.sf(t * numpy.sqrt(variances / moderated), own + lent)
    found = {row["name"]: row["p_t"] for row in
             compare(*timed_sides(baseline, samples), status=None)["rows"]
             if row["metric"] == "time"}
    assert found == pytest.approx(dict(zip(samples, expected)), rel=1e-4)


def test_a_change_that_ranks_leave_open_is_found_by_the_t_test(baseline):
    base, new = list(range(1000, 1120, 12)), list(range(1066, 1186, 12))
    samples = {"a": [base, new], **{f"k{n}": [base, base] for n in range(19)}}
    row = compare(*timed_sides(baseline, samples), status=1)["rows"][0]
    assert row["name"] == "a" and row["p_t"] < 0.005 / 20 < row["p"]


def test_one_disturbed_run_neither_hides_a_change_nor_makes_one(baseline):
    chance = random.Random(3)
    quiet = {f"k{n}": [noisy(chance, 0.02), noisy(chance, 0.02)] for n in range(19)}
    usual, disturbed = noisy(chance, 0.01), noisy(chance, 0.01, runs=9) + [5 * 10**6]
    compare(*timed_sides(baseline, {"a": [usual, disturbed], **quiet}), status=0)
    slower = {"a": [disturbed, noisy(chance, 0.01, 1.1)], **quiet}
    assert regressions(compare(*timed_sides(baseline, slower), status=1)) == [("a", "time")]


def test_quiet_kernels_do_not_vouch_for_noisy_ones(baseline):
    chance = random.Random(4)
    samples = {f"k{n}": [noisy(chance, 0.02 if n % 20 else 0.15) for _ in range(2)]
               for n in range(1000)}
    assert rows_with(compare(*timed_sides(baseline, samples), status=0), "unsure")


def test_the_interval_holds_the_true_change_95_times_in_100(baseline):
    chance = random.Random(1)
    sides = [baseline(*(kernel(f"k{n}", group([chance.lognormvariate(0, 0.03) * scale
                                               for _ in range(10)])) for n in range(1000)))
             for scale in (1000, 1100)]
    rows = [row for row in compare(*sides, status=1)["rows"] if row["metric"] == "time"]
    assert 940 <= sum(row["low"] < 0.1 < row["high"] for row in rows) <= 975


def test_more_kernels_need_more_evidence(baseline):
    base, new = list(range(100, 120, 2)), list(range(109, 127, 2)) + [160]  # p is 0.003
    others = [kernel(f"k{n}", group(base)) for n in range(19)]
    compare(baseline(kernel("a", group(base))), baseline(kernel("a", group(new))), status=1)
    result = compare(baseline(kernel("a", group(base)), *others),
                     baseline(kernel("a", group(new)), *others), status=0)
    assert [row["name"] for row in rows_with(result, "unsure")] == ["a"]


def test_a_certain_change_below_the_threshold_passes(baseline):
    compare(baseline(kernel("a", group([100] * 10))), baseline(kernel("a", group([104] * 10))),
            status=0)


@pytest.mark.parametrize("runs", range(1, 9))
def test_a_doubling_fails_with_any_number_of_runs_and_kernels(baseline, runs):
    others = [kernel(f"k{n}", group([100] * runs)) for n in range(200)]
    result = compare(*(baseline(kernel("a", group([time] * runs)), *others) for time in (100, 200)),
                     status=1)
    assert result["tested"] == (runs >= 5) and result["runs_needed"] == 8


@pytest.mark.parametrize("error, verdict", [(0.01, "regressed"), (0.08, "unsure")])
def test_an_estimate_must_pass_the_threshold_with_its_whole_interval(baseline, error, verdict):
    row = time_row(compare(baseline(kernel("a", group([100]))),
                           baseline(kernel("a", group([110], error=[error]))), status=None))
    assert row["verdict"] == verdict and row["low"] == pytest.approx(1.1 * (1 - error) - 1)


@pytest.mark.parametrize("base, new, verdict", [
    ([100, 100], [110, 110], "regressed"),
    ([90, 110], [110, 112], "unsure"),
    ([80, 120] * 5, [90, 130] * 5, "unsure"),
    ([80, 120] * 5, [200, 240] * 5, "regressed"),
])
def test_a_count_that_varies_in_the_baseline_is_not_exact(baseline, base, new, verdict):
    sides = [baseline(kernel("a", group([5] * len(base), counts))) for counts in (base, new)]
    row = compare(*sides, status=None)["rows"][0]
    assert (row["metric"], row["verdict"]) == ("launches", verdict)


# ---- Matching ----

def test_namesakes_are_matched_by_options_then_callers(baseline):
    def side(order, mul, total):
        return baseline(*[
            kernel("KF", group([10]), options="-D ADD", label="KF [ADD]"),
            kernel("KF", group([mul]), options="-D MUL", label="KF [MUL]"),
            kernel("reduce", group([total], path="main > sum", lines=f"{order + 5}")),
            kernel("reduce", group([900], path="main > max", lines="5")),
        ][::order])

    result = compare(side(1, 50, 300), side(-1, 100, 400), status=1)
    assert [(row["label"], row["base"], row["new"]) for row in rows_with(result, "regressed")] == [
        ("KF [MUL]", 50, 100), ("reduce", 300, 400)]
    assert not result["warnings"]


def test_callers_in_one_function_are_followed_when_lines_move(baseline):
    base = baseline(kernel("a", group([1000], 100, lines="9"), group([10], lines="10")))
    new = baseline(kernel("a", group([20], lines="11"), group([1000], 100, lines="10")))
    row = time_row(compare(base, new, status=1))
    assert (row["caller"], row["change"]) == ("main (app.c:11)", 1)


def test_an_ambiguous_match_is_reported(baseline):
    base, new = (baseline(*(kernel("reduce", group([10], path=path)) for path in paths))
                 for paths in ("ab", "cd"))
    [warning] = compare(base, new, status=0)["warnings"]
    assert "reduce is ambiguous" in warning


def test_a_kernel_is_followed_to_other_options_and_sizes(baseline):
    result = compare(baseline(kernel("a", group([10]), options="-DTILE=8")),
                     baseline(kernel("a", group([20], size="128"), options="-DTILE=4")), status=1)
    assert regressions(result) == [("a", "time")] and "-DTILE=4" in result["warnings"][0]


def test_regions_are_compared(baseline):
    base, new = (baseline(kernel("a", group([10])), series=[
        series("region_time", "ocean/halo", [time]), series("region_time", name, [5])])
        for time, name in ((100, "ice"), (120, "land")))
    assert [(row["name"], row["verdict"]) for row in compare(base, new, status=1)["rows"][:3]] == [
        ("ocean/halo", "regressed"), ("land", "added"), ("ice", "removed")]


def test_another_driver_is_a_warning_and_a_missing_rank_an_error(baseline):
    same = kernel("a", group([10]))
    [warning] = compare(baseline(same), baseline(same, devices="GPU (driver 2)"),
                        status=0)["warnings"]
    assert "driver 1" in warning and "driver 2" in warning
    done = clprof_report("compare", baseline(same), baseline(same, missing_ranks=1), status=2)
    assert "incomplete" in done.stderr


# ---- Settings and bad input ----

@pytest.fixture
def slower(baseline):
    return [baseline(*(kernel(name, group([time])) for name in ("blur_x", "blur_y", "debug")))
            for time in (100, 120)]


@pytest.mark.parametrize("content", [
    b"threshold = 30\nthreshold blur_? = 10\nthreshold blur_y = 25\nignore = deb*\n",
    b"\xef\xbb\xbf# gate\r\n\r\nThreshold: 30 %\r\n threshold 'blur_x'=10% # tight\r\nIGNORE deb*",
    "threshold\u00a0=\t30\rthreshold = blur_x=10\rignore = \"debug\"\r".encode("utf-16"),
], ids=["clean", "windows", "pasted"])
def test_a_settings_file_is_read_as_people_write_it(slower, tmp_path, content):
    (tmp_path / "gate").write_bytes(content)
    result = compare("--settings", tmp_path / "gate", *slower, status=1)
    assert regressions(result) == [("blur_x", "time")]
    assert "debug" not in {row["name"] for row in result["rows"]}
    compare("--threshold", "blur*=50", "--settings", tmp_path / "gate", *slower, status=0)


@pytest.mark.parametrize("name", ["\u00b5physics", "e\u0301tape", "m\u00b2"])
def test_a_settings_file_names_what_unicode_spells_in_two_ways(baseline, tmp_path, name):
    sides = [baseline(kernel("a", group([1])), series=[series("region_time", name, [time])])
             for time in (100, 200)]
    (tmp_path / "gate").write_bytes(f"ignore = {name}".encode())
    assert not compare("--settings", tmp_path / "gate", *sides, status=0)["warnings"]
    assert not compare("--ignore", name, *sides, status=0)["warnings"]


def test_a_pattern_that_matches_nothing_is_named(slower):
    assert "blurr*" in compare("--ignore", "blurr*", *slower, status=1)["warnings"][0]


@pytest.mark.parametrize("line, cause", [
    ("threshold = 2,5", "decimal point"), ("threshold = -1", '"-1"'), ("threshold = nan", '"nan"'),
    ("treshold = 5", "treshold"), ("ignore =", "pattern is missing"),
])
def test_a_bad_setting_is_named_with_its_line(slower, tmp_path, line, cause):
    (tmp_path / "gate").write_text(f"# gate\n{line}\n")
    message = clprof_report("compare", "--settings", tmp_path / "gate", *slower, status=2).stderr
    assert "gate: line 2" in message and cause in message


@pytest.mark.parametrize("arguments, cause", [
    (["--format", "csv"], "csv"), (["--treshold", "5"], "--treshold"), (["third"], "two paths"),
    (["--settings", "absent"], "absent"),
])
def test_wrong_usage_is_status_2(slower, arguments, cause):
    assert cause in clprof_report("compare", *arguments, *slower, status=2).stderr


@pytest.mark.parametrize("old, new, cause", [
    ('"schema": 1', '"schema": 2', "schema"), ("[100]", "[100, 100]", "one value for each"),
    ("[100]", '["100"]', "steady_ns[0]"), ("[100]", "[-1]", "steady_ns[0]"),
    ('"label"', '"lable"', "label"), ('"series"', '\n<<<<<<< HEAD\n"series"', "json:2:"),
])
def test_a_broken_baseline_is_refused_with_the_cause(slower, old, new, cause):
    slower[0].write_text(slower[0].read_text().replace(old, new))
    message = clprof_report("compare", *slower, status=2).stderr
    assert str(slower[0]) in message and cause in message


def test_a_baseline_of_the_first_release_still_loads(baseline):
    new = baseline(kernel("k0", group([2000] * 5, 20, "main > launch_numbered", size="1024")))
    result = compare(ROOT / "tests/data/baseline-1.json", new, status=1)
    assert (result["rows"][0]["name"], result["rows"][0]["base"]) == ("k0", 1000)


# ---- Outputs ----

def test_names_stay_text_on_a_terminal_and_in_markdown(baseline):
    sides = [baseline(*(kernel(name, group([time], path=name)) for name in HOSTILE))
             for time in (1, 2)]
    assert {name for name, _ in regressions(compare(*sides, status=1))} == set(HOSTILE)
    text = clprof_report("compare", *sides, status=1).stdout
    assert "\x1b" not in text and max(map(len, text.splitlines())) <= 100

    need_module("markdown_it")
    from markdown_it import MarkdownIt
    markdown = clprof_report("compare", "--format", "markdown", *sides, status=1).stdout
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    rows = re.findall(r"<tr>\n<td><strong>regressed.*?</tr>", html, re.S)
    assert len(rows) == len(HOSTILE) and "<b>" not in html
    assert all(row.count("<code>") == 2 and "+100%" in row for row in rows)


@pytest.fixture
def tracked(baseline):
    return baseline(kernel("blur", group([30, 10, 11], 7)),
                    *(kernel(name, group([1, 2, 3])) for name in HOSTILE + ["é" * 2000]),
                    series=[series("bytes", "write", [64] * 3),
                            series("region_time", "blur", [5, None, 7])])


def test_benchmark_action_gets_one_named_value_and_unit_each(tracked):
    entries = json.loads(clprof_report("--format", "benchmark-action", tracked).stdout)
    assert entries[0] == {"name": "kernel/blur time", "unit": "ns", "value": 11, "range": "± 10",
                          "extra": "median of 3 runs"}
    assert len({entry["name"] for entry in entries}) == len(entries) == 22
    for entry in entries:
        assert {key: type(value) for key, value in entry.items()} == {
            "name": str, "unit": str, "value": int, "range": str, "extra": str}


def test_bencher_gets_benchmarks_of_measures_with_bounds(tracked):
    benchmarks = json.loads(clprof_report("--format", "bencher", tracked).stdout)
    assert benchmarks["kernel/blur"] == {
        "latency": {"value": 11, "lower_value": 10, "upper_value": 30},
        "launches": {"value": 7, "lower_value": 7, "upper_value": 7}}
    assert benchmarks["region/blur"]["latency"]["value"] == 6 and len(benchmarks) == 12
    for name, measures in benchmarks.items():
        assert 0 < len(name.encode()) <= 1024
        assert all(re.fullmatch("[a-z-]{1,64}", slug) for slug in measures)


def test_bencher_v1_has_the_same_measures_in_a_list_of_variants(tracked):
    first, second = (json.loads(clprof_report("--format", form, tracked).stdout)
                     for form in ("bencher", "bencher-v1"))
    assert second == {name: [{"measures": measures}] for name, measures in first.items()}
    assert second["kernel/blur"][0]["measures"]["latency"]["value"] == 11


@pytest.mark.parametrize("form", ["benchmark-action", "bencher", "bencher-v1", "gobench"])
@pytest.mark.parametrize("error", [0, 0.1])
def test_other_tools_are_told_of_an_estimate(baseline, form, error):
    done = clprof_report("--format", form, baseline(kernel("a", group([10], error=[error]))))
    assert ("estimated" in done.stdout + done.stderr) == (error > 0)


def test_gobench_has_a_result_line_for_each_run(tracked):
    results = {}
    for line in clprof_report("--format", "gobench", tracked).stdout.splitlines():
        if not line.startswith(("#", "Unit ")):
            name, iterations, value, unit = line.split()
            assert re.match("Benchmark[A-Z]", name) and not re.search(r"-\d+$", name)
            assert int(iterations) > 0
            results.setdefault((name, unit), []).append(float(value))
    assert results["BenchmarkKernel/blur", "ns/op"] == [30, 10, 11]
    assert results["BenchmarkRegion/blur", "ns/op"] == [5, 7]
    assert len(results) == 22
