"""Each queue's commands are numbered from 1, in the order of their enqueues."""

from collections import namedtuple

import pytest

from harness import BUILD, ROOT, build, execute

Command = namedtuple("Command", "queue number state thread bytes")
DONE, SAMPLED, UNTIMED, FAILED, REFUSED = range(5)
TIMED_OR_NOT = pytest.mark.parametrize("device", [1, 0], ids=["timed", "untimed"])


def commands(path):
    """In the order of queue and number."""
    lister = build("list_commands.c", f"-I{ROOT}", BUILD / "obj/libformat.a", opencl=False)
    lines = execute([lister, path]).stdout.splitlines()
    return sorted(Command(*map(int, line.split())) for line in lines)


def accepted(run):
    return [command for command in commands(*run.traces) if command.state != REFUSED]


def numbers(listed):
    return [command.number for command in listed]


def one_to(last):
    return list(range(1, last + 1))


def test_a_stored_trace_keeps_its_numbers():
    assert numbers(commands(ROOT / "tests/data/version2.bin")) == [0] + one_to(23)


@TIMED_OR_NOT
def test_each_queue_counts_for_itself_and_a_refusal_takes_no_number(trace, device):
    run = trace("numbers.c", "two_queues_and_refusals", CLPROF_DEVICE=device)
    assert [(command.queue, command.number, command.bytes) for command in accepted(run)] == [
        (queue, size, size) for queue in (1, 2) for size in one_to(20)]
    assert numbers(row for row in commands(*run.traces) if row.state == REFUSED) == [0] * 20


def test_a_new_queue_starts_again_although_it_has_an_old_handle(trace):
    listed = accepted(trace("numbers.c", "queues_that_share_a_handle"))
    assert [command[:2] for command in listed] == [(q, n) for q in (2, 3, 4) for n in (1, 2)]


@TIMED_OR_NOT
def test_threads_on_one_queue_get_every_number_once_and_each_in_its_own_order(trace, device):
    listed = accepted(trace("numbers.c", "threads_on_one_queue", CLPROF_DEVICE=device,
                            SIM_MODE="virtual"))
    assert numbers(listed) == one_to(16000)
    for thread in {command.thread for command in listed}:
        assert [command.bytes for command in listed if command.thread == thread] == one_to(4000)


def test_a_blocking_command_comes_before_one_that_is_enqueued_while_it_waits(trace):
    listed = accepted(trace("numbers.c", "enqueue_during_a_blocking_one", SIM_MODE="lazy",
                            SIM_CALLBACKS="wait"))
    assert [(command.number, command.bytes) for command in listed] == [
        (1, 0), (2, 1), (3, 2), (4, 3)]


def test_failed_commands_keep_their_place(trace):
    listed = accepted(trace("ticks.c", 100, SIM_FAULT="tick=fail", SIM_FAULT_EVERY=10))
    assert numbers(listed) == one_to(102)  # a fill, the launches and a read
    assert numbers(row for row in listed if row.state == FAILED) == list(range(11, 102, 10))


def test_timed_sampled_and_untimed_commands_share_one_count(trace):
    run = trace("ticks.c", 20000, 100, CLPROF_OVERHEAD=5, SIM_MODE="virtual",
                SIM_LAUNCH_COST_NS=10400, SIM_EVENT_COST_NS=7700)
    listed = accepted(run)
    assert {command.state for command in listed} == {DONE, SAMPLED, UNTIMED}
    assert numbers(listed) == one_to(20002)
    assert numbers(command for command in listed if command.bytes) == [1, 20002]


def test_commands_outside_the_window_leave_their_numbers_unused(trace):
    assert numbers(accepted(trace("ticks.c", CLPROF_WINDOW="4-8"))) == [5, 6, 7, 8]


def test_a_forked_child_counts_from_one_and_its_parent_goes_on(trace):
    run = trace("children.c", "forks", SIM_MODE="lazy")
    assert sorted(numbers(commands(path)) for path in run.traces) == [one_to(7), one_to(100)]
