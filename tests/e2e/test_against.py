"""clprof --against, what a comparison could have shown, and figures that fail only on request."""

import json
import os
import re
import shutil

import pytest
import yaml

from gate import compare, record, regressions, rows_with
from harness import (LAUNCHER, LINK_TIMERS, PROGRAMS, ROOT, build, clprof_report, environment,
                     execute, line_of)
from mpi_harness import SETTINGS, mpirun

PLAIN = {"SIM_MODE": "virtual", "SIM_KERNEL_NS": "1e5", "GATE_STAGE": 0}
WORK = "kernel void k(global float *x) {\n float v = x[get_global_id(0)];\n" \
       " for (int i = 0; i < %d; i++) v = v * 0.5f + 1;\n x[get_global_id(0)] = v;\n}\n"


def against(folder, base, *new, status, driver="sim", **settings):
    done = execute([LAUNCHER, "--format", "json", "--against", base, *new], folder,
                   environment("launcher", driver, **{**PLAIN, **settings}), status)
    return json.loads(done.stdout) if done.stdout else done.stderr


def time_of(result, name):
    row, = (row for row in result["rows"] if (row["name"], row["metric"]) == (name, "time"))
    return row


@pytest.fixture(scope="module")
def program():
    return build("gate.c")


def test_runs_take_turns_until_all_is_decided(tmp_path, program):
    result = against(tmp_path, f"echo base >>order; echo said; {program}", "--threshold", "k1=50",
                     "sh", "-c", f"echo new >>order; SIM_KERNEL_NS=1.2e5 {program}", status=1)
    assert regressions(result) == [("k0", "time")] and not result["inconclusive"]
    assert time_of(result, "k0")["evidence"] == "runs" and 12 <= result["new_runs"] < 30
    order = (tmp_path / "order").read_text().split()
    assert set(zip(order[::2], order[1::2])) <= {("base", "new"), ("new", "base")}
    assert (tmp_path / "against/base.log").read_text().count("said") == result["base_runs"]
    assert compare(tmp_path / "against/base", tmp_path / "against/new", status=1)


def test_too_small_a_budget_is_inconclusive(tmp_path, program):
    result = against(tmp_path, program, "--budget", "1ms", program, status=0)
    assert result["inconclusive"] and time_of(result, "k0")["verdict"] == "unsure"
    against(tmp_path, program, "--budget", "1ms", "--strict", program, status=1)


def test_a_replay_cannot_pass_what_only_the_runs_show(tmp_path, program):
    """The slowdown is in the new command's environment, which no capture holds."""
    slow = f"sleep 0.4; SIM_KERNEL_NS=1.3e5,k1=1e5 {program}"
    result = against(tmp_path, f"sleep 0.4; {program}", "--budget", "4s", "sh", "-c", slow,
                     status=None)
    assert time_of(result, "k0")["evidence"] == "runs"
    assert time_of(result, "k0")["verdict"] in ("regressed", "unsure")


def test_a_replay_whose_time_is_unlike_the_runs_says_nothing(tmp_path, program):
    slow = f"sleep 0.3; SIM_KERNEL_NS=1e6 {program}"
    result = against(tmp_path, slow, "--budget", "4s", "sh", "-c", slow, status=0)
    assert "in the replay, and 1.00 ms in the base runs" in time_of(result, "k0")["reason"]


def test_a_kernel_whose_sizes_have_all_changed_says_why_it_has_no_replay(tmp_path, program):
    result = against(tmp_path, program, "--budget", "1ms", "env", "GATE_EDGE=48", program,
                     status=0, GATE_STAGE=1)
    assert "work sizes or callers differ" in time_of(result, "stage")["reason"]
    assert time_of(result, "k0")["reason"] is None


def test_replays_decide_for_each_size_and_caller(tmp_path, program):
    result = against(tmp_path, f"sleep 0.4; {program}", "--budget", "9s", "sh", "-c",
                     f"sleep 0.4; GATE_SMALL_NS=1200 {program}", status=1, GATE_STAGE=1)
    row, = rows_with(result, "regressed")
    assert (row["name"], row["size"], row["evidence"]) == ("stage", "8 / auto", "replay")
    assert row["change"] == pytest.approx(0.2) and time_of(result, "k1")["verdict"] == "same"
    assert sorted(os.listdir(tmp_path / "against")) == ["base", "base.log", "new", "new.log"]


@pytest.mark.parametrize("kernels, changes, size", [
    (1, ["GATE_SMALL_NS=5000"], "8 / auto"),
    (0, ["GATE_INTERIOR=50", "GATE_INTERIOR_NS=18000"], "64 / auto"),
])
def test_a_slower_part_is_not_passed_with_its_kernel(tmp_path, program, kernels, changes, size):
    result = against(tmp_path, program, "env", *changes, program, status=1, GATE_STAGE=1,
                     GATE_KERNELS=kernels)
    assert [row["size"] for row in rows_with(result, "regressed")] == [size]


def test_some_invalid_times_do_not_end_the_runs(tmp_path, program):
    against(tmp_path, program, "env", "SIM_KERNEL_NS=3e5", program, status=1, SIM_FAULT="zero",
            SIM_FAULT_EVERY=10)


def test_a_replay_on_pocl_finds_an_edit_and_shows_it(tmp_path):
    for side, rounds in ("a", 2000), ("b", 6000):
        (tmp_path / side).mkdir()
        (tmp_path / side / "main.cl").write_text(WORK % rounds)
    command = "sleep 0.7; cd %s; " + f"{build('captured.c')} from_file"
    result = against(tmp_path, command % "a", "--budget", "16s", "sh", "-c", command % "b",
                     driver="pocl", status=1, OPTIONS="")
    row = time_of(result, "k")
    assert (row["verdict"], row["evidence"]) == ("regressed", "replay")
    assert row["edits"].splitlines()[1:] == [
        f"{sign}   3  for (int i = 0; i < {n}; i++) v = v * 0.5f + 1;"
        for sign, n in (("-", 2000), ("+", 6000))]


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_mpi_commands(tmp_path, program, mpi):
    command = [*map(str, mpirun(mpi, 2)), str(program)]
    result = against(tmp_path, " ".join(command), "--budget", "6s", *command, status=0, **SETTINGS)
    assert not result["inconclusive"] and len(list(tmp_path.glob("against/base/run-001/*"))) == 2


@pytest.mark.parametrize("arguments, cause", [
    (["false", "true"], "command ended with status 1; its output is in against/base.log"),
    (["true", "true"], "see against/base.log"),
    (["'", "true"], "is not a command"),
    (["true", "--budget", "long", "true"], "not a time"),
    (["true", "--fail-on", "speed", "true"], "mean_time"),
    (["true", "--runs", "3", "true"], "leave out --runs"),
])
def test_wrong_usage(tmp_path, arguments, cause):
    assert cause in against(tmp_path, *arguments, status=2)


# ---- compare ----

def test_noisy_runs_are_inconclusive_and_say_what_they_could_show(tmp_path):
    def sides(name, noise, factor=1):
        return [record(tmp_path / f"{name}{seed}", 10, SIM_SEED=seed, SIM_RUN_NOISE=noise,
                       SIM_KERNEL_NS=f"1e5,k0={time}", GATE_STAGE=0)
                for seed, time in ((1, 1e5), (2, 1e5 * factor))]

    assert not compare("--strict", *sides("quiet", 0.5), status=0)["inconclusive"]
    noisy = sides("noisy", 15)
    result = compare(*noisy, status=0)
    least = time_of(result, "k0")["detectable"]
    assert result["inconclusive"] and 0.1 < least < 0.5
    assert clprof_report("compare", "--strict", *noisy, status=1).stdout.startswith("INCONCLUSIVE")
    assert ("k0", "time") in regressions(compare(*sides("slow", 15, (1 + least) ** 2), status=1))


def test_kernels_that_move_together_point_to_the_machine(tmp_path):
    base, one, both = (record(tmp_path / str(i), 5, SIM_KERNEL_NS=times, GATE_STAGE=0)
                       for i, times in enumerate(["1e5", "1e5,k0=2e5", "2e5"]))
    assert "machine" not in clprof_report("compare", base, one, status=1).stdout
    assert "machine may be the cause" in clprof_report("compare", base, both, status=1).stdout


@pytest.mark.parametrize("change, name, metric", [
    ({"GATE_COLD_LAUNCHES": 10}, "stage", "mean_time"),
    ({"GATE_WARM_UP_NS": 1000000}, "stage", "first_time"),
    ({"SIM_TRANSFER_NS": 20000}, "write", "transfer_time"),
    ({"SIM_BUILD_NS": 50000000}, "builds", "build_time"),
])
def test_new_figures_are_shown_and_fail_only_on_request(tmp_path, change, name, metric):
    base, new = record(tmp_path / "base", 6), record(tmp_path / "new", 6, **change)
    noted = {(row["name"], row["metric"]): row for row in compare(base, new, status=0)["noted"]}
    assert noted[name, metric]["caller"] or metric in ("first_time", "build_time")
    clprof_report("--format", "json", "-o", tmp_path / "base.json", base)
    failed = compare("--fail-on", metric.upper(), tmp_path / "base.json", new, status=1)
    assert regressions(failed) == [(name, metric)]


def test_the_peak_and_a_region_have_their_lines(tmp_path):
    base, new = record(tmp_path / "a", 1), record(tmp_path / "b", 1, GATE_BUFFER_BYTES=1 << 20)
    row, = rows_with(compare(base, new, status=1), "regressed")
    assert row["metric"] == "peak_bytes" and "gate.c:" in row["caller"]
    for folder, settings in ("c", {}), ("d", {"GATE_EACH_MS": 60}):
        execute([LAUNCHER, "--runs", 1, "-o", folder, build("gate_regions.c", *LINK_TIMERS)],
                tmp_path, environment("launcher", **settings))
    rows = {row["name"]: row for row in compare(tmp_path / "c", tmp_path / "d", status=1)["rows"]}
    line = line_of("gate_regions.c", "halo")
    assert rows["ocean/halo"]["caller"] == f"main (gate_regions.c:{line})"


def test_the_page_has_both_sides_and_keeps_text_as_text(tmp_path, browser):
    base = record(tmp_path / "base", 6, SIM_RUN_NOISE=1, GATE_STAGE=0)
    new = record(tmp_path / "new", 7, SIM_RUN_NOISE=1, GATE_STAGE=0, GATE_K0_ROUNDS=150,
                 SIM_KERNEL_NS="k0=5000")
    page = tmp_path / "page.html"
    page.write_text(clprof_report("compare", "-f", "html", "--ignore", "<script>", base, new,
                                  status=1).stdout)
    browser.open(page)
    assert browser.texts("h1") == ["FAILED: 1 regression"]
    assert [browser.evaluate(f"document.querySelectorAll('tr:nth-child(2) .{side} circle').length")
            for side in ("base", "new")] == [6, 7]
    assert "i < 150" in browser.texts("pre")[0] and '"<script>"' in " ".join(browser.texts("p"))


# ---- action.yml ----

@pytest.mark.parametrize("time_ns, status, headline", [(1e5, 0, "PASSED"), (1.5e5, 1, "FAILED")])
def test_the_steps_of_the_action(tmp_path, time_ns, status, headline):
    origin, checkout, summary = tmp_path / "origin", tmp_path / "a checkout", tmp_path / "summary"
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    execute(["git", "init", "-q", origin])
    for name in "gate.c", "common.h":
        shutil.copy(PROGRAMS / name, origin)
    for value in 1e5, time_ns:
        (origin / "time").write_text(f"100000,k0={value}")
        execute([*git, "add", "."], origin)
        execute([*git, "commit", "-qm", "A change", "--allow-empty"], origin)
    execute(["git", "clone", "-q", "--depth=1", origin.as_uri(), checkout])

    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: about.get("default") for name, about in action["inputs"].items()}
    inputs.update(build="cc -D_GNU_SOURCE -g gate.c -o app -lOpenCL", strict="True",
                  run='SIM_KERNEL_NS="$(cat time)" ./app',
                  base=execute(["git", "rev-parse", "HEAD~"], origin).stdout.strip())
    for step in action["runs"]["steps"]:
        settings = {name: inputs[re.fullmatch(r"\$\{\{ inputs\.(\w+) }}", value)[1]]
                    for name, value in step.get("env", {}).items()}
        done = execute(["bash", "-ec", step["run"]], checkout, environment(
            "launcher", **PLAIN, **settings, GITHUB_ACTION_PATH=ROOT, RUNNER_TEMP=tmp_path,
            GITHUB_PATH=tmp_path / "path", GITHUB_STEP_SUMMARY=summary), None, timeout=900)
    assert done.returncode == status, done.stderr
    assert summary.read_text().startswith(f"### clprof {headline}")
    assert (tmp_path / "path").read_text() == f"{ROOT}/build/bin\n"
