"""When the host is sampled, that the program cannot tell, and what happens where it is refused."""

import resource

import pytest

import harness
from harness import LAUNCHER, build, total
from sampling import allows_perf, forbidding, launcher, timed, works_here

pytestmark = pytest.mark.skipif(not works_here("timer"), reason="sampling needs x86-64")

RATE = 5000  # so that short programs meet the sampler


@pytest.fixture(scope="module")
def sample(trace, host_mode):
    def run(source, *arguments, **options):
        return trace(*launcher(host_mode, "--host-rate", RATE), build(source), *arguments,
                     via="bare", **options)

    return run


@pytest.fixture(scope="module")
def untraced(trace):
    """What watchful.c finds without clprof."""
    found = trace("watchful.c", via="bare").stdout
    assert found.count("0 interruptions, 0 signals, 0 children") == 2
    return found


def ticks_of(run):
    report = run.report()
    assert report["host_sampling"]["processes"] == len(run.traces)
    return total(report["kernels"], name="tick")


def test_it_is_on_only_for_a_single_run_under_the_launcher(trace):
    program = build("habits.c"), "keeps_errno"
    assert "host_sampling" in trace(*program, via="launcher").report()
    assert "host_sampling" not in trace(*program).report()
    assert "host_sampling" not in trace(*program, via="launcher", CLPROF_HOST_RATE=0).report()
    for options, wanted in ([], False), (["--host-rate", 100], True):
        run = trace(LAUNCHER, "--runs", 1, *options, *program, via="bare")
        assert ("host_sampling" in harness.report(*run.folder.glob("runs/*/*.bin"))) == wanted


# Under any filter, the sampler tries its calls in a child.
@pytest.mark.parametrize("filtered", [False, True])
def test_no_interruption_signal_child_descriptor_or_early_thread(trace, host_mode, untraced,
                                                                 filtered):
    container = forbidding("reboot") if filtered else []
    run = trace(*container, *launcher(host_mode, "--host-rate", RATE), build("watchful.c"),
                via="bare")
    assert run.stdout == untraced
    assert ticks_of(run) == 100 and total(run.report()["host"], "running_ns") > 0


def test_a_process_without_traced_calls_gets_no_file_or_thread(sample):
    run = sample("no_traced_call.c", "lists-devices")
    assert (run.stdout, list(run.folder.iterdir())) == ("1\n", [])


@pytest.mark.parametrize("scenario", [
    "keeps_errno", "signals", "exit_handler", "small_stack", "main_leaves_first", "cancelled",
    "closes_streams_too", "reopens_stdin"])
def test_habits_are_undisturbed(trace, sample, host_mode, scenario):
    bare = trace("habits.c", scenario, via="bare", SIM_MODE="lazy")
    run = sample("habits.c", scenario, SIM_MODE="lazy")
    handler = "23 has an action\n" if (scenario, host_mode) == ("signals", "timer") else ""
    assert sorted(run.stdout.splitlines()) == sorted((handler + bare.stdout).splitlines())
    assert ticks_of(run) == 100 and run.report()["processes"][0]["complete"]
    assert {path.read_bytes() for path in run.folder.glob("file-*")} <= {b"mine\0"}


def test_exit_from_a_signal_handler(sample):
    assert ticks_of(sample("habits.c", "exit_in_handler", status=7, SIM_MODE="virtual")) >= 100


def test_children_of_a_busy_parent_are_sampled_on_their_own(sample):
    run = sample("children.c", "forks_while_busy")
    assert len(run.traces) == 31
    assert ticks_of(run) == total(run.sim["kernels"], name="tick")


@pytest.mark.parametrize("ending, traces", [("exec_fails", 1), ("exec_again", 2)])
def test_sampling_goes_on_after_exec(sample, ending, traces):
    run = sample("endings.c", "finish", ending)
    assert (len(run.traces), ticks_of(run)) == (traces, 200)


def test_20000_short_threads_cost_no_more_memory_than_a_few(sample):
    few, many = (sample("flood.c", "threads", count, SIM_MODE="virtual") for count in (200, 20000))
    assert int(many.stdout) - int(few.stdout) < 4 * 1024
    assert ticks_of(many) == 20000


def test_half_of_the_memory_that_may_be_pinned_is_left_to_the_program(trace, host_mode):
    limit = min(2 << 20, resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] % 2**64)
    run = trace("prlimit", f"--memlock={limit}", *launcher(host_mode), build("host_time.c"),
                "crowd", 400, via="bare")
    assert timed(run.stdout)["pinned"] <= max(limit / 2, 512 << 10) + 4096
    assert total(run.report()["host"], "running_ns") > 0


def refusal_of(run, untraced):
    """The one line about it, in the report of a run that was otherwise as ever."""
    assert run.stdout == untraced
    report = run.report()
    assert total(report["kernels"]) == 100 and "host" not in report
    line, = [line for line in run.stderr.splitlines() if "sample" in line]
    assert line.strip() == f"No host samples: {report['host_sampling']['refusal']}."
    return line


@pytest.mark.parametrize("how", ["refuse", "kill"])
@pytest.mark.parametrize("mode, call, remedy", [
    ("perf", "perf_event_open", "allow perf_event_open, or set CLPROF_HOST_MODE=timer"),
    ("timer", "timer_create", "allow timer_create"),
    ("timer", "process_vm_readv", "allow process_vm_readv")])
def test_a_refusal_gets_one_line_with_the_remedy(trace, untraced, how, mode, call, remedy):
    run = trace(*forbidding(call, how), LAUNCHER, "--host-mode", mode, build("watchful.c"),
                via="bare")
    assert remedy in refusal_of(run, untraced)


def test_a_machine_that_refuses_perf_is_told_of_the_timers(trace, untraced):
    if allows_perf():
        pytest.skip("this machine allows perf_event_open")
    run = trace(*harness.as_a_user(), LAUNCHER, build("watchful.c"), via="bare")
    assert "CLPROF_HOST_MODE=timer" in refusal_of(run, untraced)


def test_a_kernel_without_close_range_is_named_as_the_cause(trace):
    run = trace(*forbidding("close_range"), LAUNCHER, build("watchful.c"), via="bare")
    assert "No host samples: sampling needs close_range, of Linux 5.9." in run.stderr


def test_timers_leave_sigurg_to_a_program_that_uses_it(trace, untraced):
    run = trace("watchful.c", "uses-sigurg", CLPROF_HOST_RATE=RATE, CLPROF_HOST_MODE="timer")
    assert run.stdout == untraced
    assert "the program uses SIGURG" in run.text("--brief")
