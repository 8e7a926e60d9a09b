"""The tracer beside debuggers, simulators and checkers of memory."""

import pytest

from harness import TRACER, build, need_command, total


@pytest.mark.parametrize("via", ["preload", "launcher"])
def test_oclgrinds_launcher_inside_the_tracer(trace, via):
    report = trace(need_command("oclgrind"), build("process_trees.c"), "worker", via=via).report()
    assert total(report["kernels"]) == 7
    assert [device["name"] for device in report["devices"]] == ["Oclgrind Simulator"]


@pytest.mark.parametrize("via", ["preload", "launcher"])
@pytest.mark.parametrize("scenario, launches", [("worker", 7), ("becomes_a_daemon", 107)])
def test_a_program_with_addresssanitizer_runs_clean(trace, via, scenario, launches):
    run = trace(build("process_trees.c", "-fsanitize=address"), scenario, via=via)
    assert "ERROR" not in run.stderr
    assert total(run.report()["kernels"]) == launches


def test_valgrind_finds_no_error_and_no_leak(trace):
    run = trace(need_command("valgrind"), "--error-exitcode=1", "--leak-check=full",
                "--errors-for-leak-kinds=definite", build("process_trees.c"), "worker")
    assert total(run.report()["kernels"]) == 7


def test_a_stop_in_a_debugger_loses_nothing(trace):
    commands = [f"set environment LD_PRELOAD {TRACER}", "tbreak main", "run", "tbreak clFinish",
                "continue", "shell sleep 0.5", "continue"]
    options = [word for command in commands for word in ("-ex", command)]
    run = trace(need_command("gdb"), "-nx", "-batch", *options, "--args", build("process_trees.c"),
                "worker", via="bare")
    assert "exited normally" in run.stdout
    report = run.report()
    assert total(report["kernels"]) == 7 and report["processes"][0]["complete"]
