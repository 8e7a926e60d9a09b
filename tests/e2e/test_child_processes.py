"""Programs that start other processes, and scripts that start programs."""

import pytest

import harness
from harness import TRACER, build, environment, execute, total

SHELLS = ["sh", "bash"]


def launches(folder):
    return sorted(total(harness.report(path)["kernels"]) for path in folder.glob("*.bin"))


def test_workers_of_a_parent_that_records_nothing_are_one_run(trace):
    run = trace("process_trees.c", "forks_workers")
    assert launches(run.folder) == [7] * 4
    assert not list(run.folder.glob("*.old"))


def test_a_second_run_of_workers_sets_the_first_aside(tmp_path):
    for _ in range(2):
        harness.run(tmp_path / "runs", "process_trees.c", "forks_workers")
    assert launches(tmp_path / "runs") == [7] * 4
    assert len(list(tmp_path.glob("runs/*.old"))) == 4


def test_a_workers_time_starts_at_its_fork(trace):
    processes = trace("process_trees.c", "forks_late").report()["processes"]
    assert min(process["wall_ns"] for process in processes) < 1e9


@pytest.mark.parametrize("shell", SHELLS)
def test_the_programs_of_a_traced_script_are_one_run(trace, shell):
    script = '"$0" worker; (timeout 60 "$0" worker); "$0" worker | cat; exec "$0" worker'
    assert launches(trace(shell, "-c", script, build("process_trees.c")).folder) == [7] * 4


@pytest.mark.parametrize("script", [
    'LD_PRELOAD="$1" "$0" worker; LD_PRELOAD="$1" "$0" worker; :',
    'export LD_PRELOAD="$1"; "$0" worker; "$0" worker; :',
])
def test_programs_that_a_script_traces_one_by_one_are_separate_runs(trace, script):
    run = trace("sh", "-c", script, build("process_trees.c"), TRACER, via="bare")
    assert sorted(path.name for path in run.folder.iterdir()) == ["trace.bin", "trace.bin.old"]


def test_commands_typed_into_a_traced_shell_are_separate_runs(tmp_path):
    typed = f"{build('process_trees.c')} worker\n" * 2 + "exit\n"
    (tmp_path / "typed").write_text(typed)
    with open(tmp_path / "typed") as keys:
        execute([harness.need_command("script"), "-qec", "bash --norc -i", "/dev/null"], tmp_path,
                environment(HISTFILE="/dev/null"), stdin=keys)
    assert sorted(path.name for path in tmp_path.glob("trace*")) == ["trace.bin", "trace.bin.old"]


def test_fork_handlers_of_the_program_may_lock_and_call_opencl(trace, real_driver):
    # The simulated driver has fork handlers of its own, and would hang by itself.
    run = trace("process_trees.c", "forks_under_own_lock", driver=real_driver)
    processes = run.report()["processes"]
    assert [process["peak_bytes"] for process in processes].count(100) == 10


def test_a_daemon_and_its_parent_both_end_in_order(trace):
    run = trace("process_trees.c", "becomes_a_daemon")
    assert launches(run.folder) == [7, 100]
    assert all(process["complete"] for process in run.report()["processes"])
