"""Functions that a program gets from clGetExtensionFunctionAddressForPlatform."""

import json

import pytest

from harness import clprof_report, line_of, total

PROGRAM = "more_extensions.c"


def moved(report):
    return {row["kind"]: row["bytes"] for row in report["transfers"]}


@pytest.mark.parametrize("scenario, marker, more, peak", [
    ("intel", "usm", {"migrate": 0}, 70000),
    ("unified", "svm", {}, 6000),
    ("arm", "arm", {"fill": 60, "map": 70, "unmap": 70}, 6000),
])
def test_memory_is_counted_and_its_copies_have_a_direction(trace, scenario, marker, more, peak):
    run = trace(PROGRAM, scenario)
    report = run.report()
    assert moved(report) == {"write": 3, "read": 30, "copy": 300, **more}
    assert (report["memory"]["peak_bytes"], report["memory"]["leaked_bytes"]) == (4096 + peak, 0)
    rows = run.text("--table", "buffers").splitlines()
    for kind in ("write", "read"):
        row, = (row for row in rows if f" {kind} " in row)
        assert f":{line_of(PROGRAM, marker)} " in row


def test_corrected_bytes_do_not_fail_against_an_older_baseline(trace, tmp_path):
    run = trace(PROGRAM, "intel")
    stored = run.report()
    for row in stored["transfers"]:
        row["bytes"] = {"write": 0, "read": 0, "copy": 333}.get(row["kind"], row["bytes"])
    stored["memory"]["peak_bytes"] = 4096

    def verdicts(status):
        (tmp_path / "base.json").write_text(json.dumps(stored))
        rows = json.loads(clprof_report("compare", "-f", "json", tmp_path / "base.json",
                                        *run.traces, status=status).stdout)["rows"]
        return [row["verdict"] for row in rows if row["name"] in ("write", "read", "copy")
                or row["metric"] == "peak_bytes"]

    assert verdicts(status=1).count("regressed") == 3
    del stored["processes"][0]["trace_format"]
    assert verdicts(status=0) == ["unsure"] * 4
    assert "write, bytes moved: One side is from" in clprof_report(
        "compare", tmp_path / "base.json", *run.traces).stdout


def test_an_unknown_revision_of_unified_svm_is_left_alone(trace):
    report = trace(PROGRAM, "unified", SIM_UNIFIED_SVM="0.9.1").report()
    assert (moved(report), report["memory"]["peak_bytes"]) == ({"copy": 333}, 4096)


def test_semaphores_and_shared_objects_are_commands(trace):
    run = trace(PROGRAM, "ordering")
    report = run.report()
    assert [row["count"] for row in report["calls"] if "Enqueue" in row["name"]] == [1] * 7
    assert len(run.text("--format", "commands").splitlines()) - 1 == run.sim["commands"] == 7
    assert moved(report) == {"migrate": 4096}
    assert run.sim["events"] == run.sim["events_freed"] == 7


def contents(run):
    return {row.get("contents") for row in run.report()["kernels"]
            if row["name"] == "(command buffer)"}


@pytest.mark.parametrize("settings", [
    {}, {"SIM_COMMAND_BUFFER": "0.9.8"}, {"driver": "pocl"},
    {"SIM_COMMAND_BUFFER": "1.0.0", "SIM_MUTABLE_DISPATCH": "0.9.3"},  # Intel's CPU runtime
], ids=str)
def test_a_command_buffer_names_its_kernels(trace, settings):
    run = trace(PROGRAM, "command_buffers", **settings)
    assert contents(run) == {"tick x3, tock", "tock"}
    assert "(command buffer: tick x3, tock)" in run.text("--table", "kernels")
    assert total(run.report()["kernels"], name="(command buffer)") == 4


@pytest.mark.parametrize("revision", ["0.8.0", "0.9.9", "1.0.0"])
def test_recording_is_left_alone_in_an_unknown_revision(trace, revision):
    run = trace(PROGRAM, "command_buffers", SIM_COMMAND_BUFFER=revision)
    assert (run.stdout, contents(run)) == ("libsim.so\n", {None})
    assert total(run.report()["kernels"], "total_ns") == 10000


def test_a_remapped_command_buffer_is_timed_and_has_the_same_kernels(trace):
    run = trace(PROGRAM, "remapped")
    assert contents(run) == {"tock, tick", None}
    assert total(run.report()["kernels"], "total_ns") == 2000
    assert run.sim["objects"] == run.sim["objects_freed"]
