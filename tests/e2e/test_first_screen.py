"""The line, the iteration and the first screen."""

import os
import pty
import re
import subprocess

import pytest

from harness import REPORT, ROOT, clprof_report, execute, line_of

KERNEL_NS = {"SIM_KERNEL_NS": "200000,sum=2e6"}


def at(marker):
    return f"steps.c:{line_of('steps.c', marker)}"


@pytest.fixture(scope="module")
def helper(trace):
    return trace("steps.c", "one_helper", **KERNEL_NS)


@pytest.fixture(scope="module")
def summary(trace):
    return trace("steps.c", "summary_every_tenth", **KERNEL_NS)


def test_advice_is_about_the_caller_that_starves_the_device(helper):
    finding = helper.report()["advice"][0]
    assert finding["rule"] == "starved-device"
    assert finding["caller"].startswith(f"prepare_and_launch ({at('slow-caller')})")
    each_ms = re.search(r"([\d.]+) ms before each of 19 commands", finding["evidence"])
    assert float(each_ms[1]) >= 10


def test_tables_name_the_callers_of_a_helper(helper):
    assert at("slow-caller") in helper.text("--table", "idle")
    lines = helper.text("--table", "lines")
    assert re.search(rf"{at('quick-caller')}\) +16.0 ms", lines)
    assert re.search(rf"{at('slow-caller')}\) +4.00 ms", lines)


def test_each_kernel_has_its_own_line_also_under_a_filter(summary):
    for options in [], ["--kernel", "tock"]:
        assert re.search(rf"tock .*{at('tock')}\b", summary.text("--table", "kernels", *options))
        kernel, = (row for row in summary.report(*options)["kernels"] if row["name"] == "tock")
        assert kernel["sites"][0]["caller"] == f"step ({at('tock')})"


@pytest.mark.parametrize("scenario, iterations, commands, mark", [
    ("one_helper", 20, 5, "slow-caller"), ("summary_every_tenth", 60, 2, "tick"),
    ("steps_from_two_lines", 200, 2, "tick"), ("batches", 8, 50, "batch"),
    ("output_every_fifth", 60, 2, "unwaited"), ("long_summary", 60, 2, "tick"),
    ("random_sizes", 60, 2, "sized"), ("sizes_in_turn", 12, 5, "in-turn")])
def test_steps_are_counted_as_the_program_counts_them(trace, scenario, iterations, commands, mark):
    run = trace("steps.c", scenario, **KERNEL_NS)
    text = run.text("--table", "steady_state")
    assert f"{iterations} iterations of {commands} commands" in text and at(mark) in text
    assert at(mark) in run.report()["phases"]["marked_by"]["caller"]


@pytest.mark.parametrize("pattern, iterations", [("sum", 6), ("step", 60), ("clEnqueueRead*", 6)])
def test_the_user_can_choose_another_mark(summary, pattern, iterations):
    assert summary.report("--iteration", pattern)["phases"]["iterations"] == iterations


def test_a_line_can_be_the_mark(summary):
    assert summary.report("--iteration", at("summary"))["phases"]["iterations"] == 6
    done = clprof_report("--iteration", "absent", *summary.traces, status=2)
    assert '"absent" repeats' in done.stderr


@pytest.mark.parametrize("options", [["--kernel", "sum"], ["--from", "10ms"], ["--buffer", "*"]])
def test_a_table_that_is_not_filtered_is_the_same_as_without(trace, options):
    run = trace("steps.c", "summary_every_tenth", SIM_STALL_NS="tick=3e6", **KERNEL_NS)
    for name in "account", "steady_state", "devices":
        filtered = run.text("--table", name, *options)
        assert "(not filtered)" in filtered
        assert filtered.replace("(not filtered)", "").split() == run.text("--table", name).split()


def test_the_first_screen_fits_and_opens_the_report(trace):
    run = trace("gate.c", GATE_KERNELS=30, GATE_LEAK_BYTES=64)
    brief, whole = run.text("--brief"), run.text()
    assert len(brief.splitlines()) <= 38 and max(map(len, brief.splitlines())) <= 100
    assert whole.startswith(brief) and "CALL TREE" in whole and "CALL TREE" not in brief


def on_terminal(*arguments, **settings):
    ours, theirs = pty.openpty()
    subprocess.run([REPORT, *arguments], stdout=theirs, check=True,
                   env={"TERM": "xterm", **settings})
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        return terminal.read(4096).decode()


def test_a_terminal_gets_colour_unless_it_is_refused(helper):
    arguments = "--table", "account", *helper.traces
    assert "\033[1mWHERE THE TIME WENT" in on_terminal(*arguments)
    assert "\033" not in on_terminal(*arguments, NO_COLOR="1") + helper.text()


@pytest.mark.parametrize("options, title", [
    (["-W", "ignore", "x.py"], "x.py"), (["-uWignore", "-X", "dev", "x.py"], "x.py"),
    (["-m", "x"], "x")])
def test_a_python_run_is_titled_by_its_script(trace, tmp_path, options, title):
    (tmp_path / "x.py").write_text("import pyopencl\npyopencl.create_some_context(False)\n")
    options = [tmp_path / word if word == "x.py" else word for word in options]
    run = trace("/usr/bin/python3", *options, PYTHONPATH=tmp_path)
    assert run.text().startswith(f"clprof: python3 {title},")


def test_each_change_of_the_walkthrough_ends_its_advice(trace, tmp_path):
    source = tmp_path / "smooth.c"
    source.write_text((ROOT / "examples/smooth.c").read_text())
    changes = re.findall(r"```diff\n(.*?)```", (ROOT / "docs/walkthrough.md").read_text(), re.S)
    found, outputs = [], set()
    for change in [*changes, None]:
        execute(["cc", "-O2", "-g", source, "-o", tmp_path / "smooth", "-lOpenCL"])
        run = trace(tmp_path / "smooth", driver="pocl")
        report = run.report()
        assert report["phases"]["iterations"] in (39, 40)
        found.append({row["rule"] for row in report["advice"] if row["per_iteration_ns"]}
                     & {"compiling", "small-transfers"})
        outputs.add(run.stdout)
        if change:
            before, after = ("".join(line[1:] for line in change.splitlines(True) if line[0] != c)
                             for c in "+-")
            assert before in source.read_text()
            source.write_text(source.read_text().replace(before, after))
    assert found == [{"compiling", "small-transfers"}, {"small-transfers"}, set()]
    assert len(outputs) == 1


def test_a_linked_program_shows_the_options_that_it_was_compiled_with(trace):
    run = trace("objects.c", "program_origins")
    assert re.search(r"linked .* -DPART", run.text("--table", "builds"))
    linked, = (row for row in run.report()["kernels"] if row["name"] == "linked")
    assert (linked["options"], linked["compile_options"]) == ("", "-DPART")


def test_a_chosen_line_counts_at_all_its_work_sizes(trace):
    run = trace("steps.c", "sizes_in_turn", **KERNEL_NS)
    assert run.report("--iteration", at("in-turn"))["phases"]["iterations"] == 60


def test_a_profile_that_was_stored_under_a_filter_says_so(summary, tmp_path):
    for options in [], ["--kernel", "tock"]:
        clprof_report("-f", "json", "-o", tmp_path / "p.json", *options, *summary.traces)
        assert ("under a filter" in clprof_report(tmp_path / "p.json").stderr) == bool(options)
