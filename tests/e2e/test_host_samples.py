"""The sampler on programs that time their own functions. The bounds allow for a machine that keeps
the sampler waiting; `scripts/bench host` measures how close it comes."""

import pytest

import mpi_harness
from harness import PROGRAMS, PYTHON, build, line_of, need_conda, need_module, total
from sampling import functions, launcher, rows_in, sampled, timed, works_here, worst_error

pytestmark = pytest.mark.skipif(not works_here("timer"), reason="sampling needs x86-64")

MS = 1_000_000
TOLERANCE = 0.15


@pytest.fixture(scope="module")
def sample(trace, host_mode):
    def run(*command, **options):
        done = trace(*launcher(host_mode), *command, via="bare", **options)
        report = done.report()
        assert report["host_sampling"]["mode"] == host_mode
        return report, timed(done.stdout)

    return run


def scenario(name, length_ms=400):
    return build("host_time.c", "-fopenmp"), name, length_ms


def most(rows):
    return max(rows, key=lambda row: sampled([row]))


def line_in(report, function, caller=None):
    """Its line, or its caller's, in the function's heaviest stack."""
    row = most(rows_in(report, function))
    return row["frames"][functions(row).index(caller or function)]["line"]


@pytest.mark.parametrize("name", ["phases", "before_first_call"])
def test_functions_get_their_time_their_state_and_their_line(sample, name):
    report, truth = sample(*scenario(name, 800))
    assert worst_error(report, truth) < TOLERANCE
    for function, state in [("compute", "running_ns"), ("refine", "running_ns"),
                            ("doze", "blocked_ns"), ("receive", "blocked_ns")]:
        rows = rows_in(report, function)
        assert sampled(rows, state) > sampled(rows) / 2
        assert "main" in functions(most(rows)) and "cut" not in most(rows)
    for function in "compute", "doze":
        assert line_in(report, function) == line_of("host_time.c", function)
    assert line_in(report, "compute", "run_rounds") == line_of("host_time.c", "calls_compute")


def test_a_program_that_a_script_starts_is_covered_from_its_start(sample):
    report, truth = sample("sh", "-c", '"$@"; :', "sh", *scenario("before_first_call", 600))
    assert worst_error(report, truth) < TOLERANCE


def test_a_forked_child_has_its_own_samples(sample):
    report, truth = sample(*scenario("forked"))
    assert report["host_sampling"]["processes"] == 2
    assert worst_error(report, truth) < 2 * TOLERANCE


def test_without_the_launcher_the_report_gives_the_gap(trace, host_mode):
    run = trace(*scenario("before_first_call", 100), CLPROF_HOST_RATE=400,
                CLPROF_HOST_MODE=host_mode)
    assert run.report()["host_sampling"]["unsampled_ns"] >= sum(timed(run.stdout).values())
    assert "have no host samples" in run.text("--brief")


def test_time_in_the_kernel_is_told_apart(sample, host_mode):
    report, truth = sample(*scenario("in_kernel"))
    rows = report["host"]
    assert abs(sampled(rows) / sum(truth.values()) - 1) < 2 * TOLERANCE
    on_a_core_ns = sampled(rows, "running_ns") - sampled(rows, "preempted_ns")
    assert 0.1 < sampled(rows, "system_ns") / on_a_core_ns < 0.9
    if host_mode == "timer":  # without privilege, perf has no stack in the kernel
        assert worst_error(report, truth) < TOLERANCE


def test_waiting_for_a_core_is_told_apart(sample):
    report, truth = sample(*scenario("on_one_core"))
    preempted_ns = truth["compute"] - truth["cpu"]
    assert abs(sampled(report["host"], "preempted_ns") - preempted_ns) < truth["compute"] / 4


def test_stacks_are_whole_or_marked_as_cut(sample):
    report, _ = sample(*scenario("odd_frames"))
    assert most(rows_in(report, "descend"))["cut"] and most(rows_in(report, "refine"))["cut"]
    assert {"main", "with_alloca"} <= set(functions(most(rows_in(report, "doze"))))
    for row in rows_in(report, "compute") + rows_in(report, "refine") + rows_in(report, "doze"):
        assert ("main" in functions(row)) != row.get("cut", False)


def test_host_code_between_waits_is_what_the_device_waited_for(sample):
    report, _ = sample(*scenario("between_waits"), SIM_KERNEL_NS=2 * MS)
    rows = rows_in(report, "compute")
    assert sampled(rows, "device_idle_ns") > sampled(rows) / 2
    assert not rows_in(report, "clFinish")
    assert sampled(report["host"]) < report["processes"][0]["wall_ns"] - total(
        report["kernels"], "total_ns") / 2


def test_a_thread_is_sampled_before_and_after_its_first_call(sample):
    report, truth = sample(*scenario("late_caller"))
    assert worst_error(report, truth) < 2 * TOLERANCE
    assert {row["thread"] for row in rows_in(report, "refine")} == {"latecomer"}


def test_every_thread_of_an_openmp_team_counts(sample):
    report, truth = sample(*scenario("team"))
    assert worst_error(report, truth) < 2 * TOLERANCE


def test_a_drivers_threads_are_not_the_programs(sample, real_driver):
    report, _ = sample(*scenario("busy_device", 200), driver=real_driver)
    assert sampled(report["driver_threads"]) > 0
    kernels_ns = total(report["kernels"], "total_ns")
    strangers = [row for row in report["host"] if row["frames"] and "main" not in functions(row)]
    assert sampled(strangers, "running_ns") < kernels_ns / 2
    if real_driver != "intel":  # which runs a kernel on the thread that waits for it
        assert sampled(report["driver_threads"], "running_ns") > kernels_ns / 2


def test_python_gets_its_lines_also_inside_numpy(sample):
    need_module("pyopencl")
    report, truth = sample(PYTHON, PROGRAMS / "host_time.py", PYTHONDONTWRITEBYTECODE=1)
    assert worst_error(report, truth) < TOLERANCE
    for function in truth:
        assert line_in(report, function) == line_of("host_time.py", function)
    assert any("_multiarray_umath" in (frame["module"] or "")
               for row in rows_in(report, "order") for frame in row["frames"])


@pytest.mark.parametrize("version", ["3.10", "3.12", "3.13", "3.14"])
def test_threads_of_other_pythons_get_their_lines(trace, version):
    script = """import clprof, threading, time
def before(): time.sleep(0.15)
def after(): time.sleep(0.15)
def work():
    before()
    with clprof.region("first"): after()
threading.Thread(target=work).start()"""
    python = need_conda(f"python-{version}") / "bin/python3"
    report = trace(*launcher("timer"), python, "-c", script, via="bare").report()
    for function, line in ("before", 2), ("after", 3):
        assert line_in(report, function) == line


@pytest.mark.parametrize("mpi", mpi_harness.MPIS)
def test_ranks_are_merged_and_their_time_in_mpi_is_left_out(sample, mpi):
    program = mpi_harness.build(mpi, "host_time.c", "-DWITH_MPI", opencl=True)
    report, truth = sample(*mpi_harness.mpirun(mpi, 2), program, "as_rank", 400,
                           **mpi_harness.SETTINGS)
    assert report["host_sampling"]["processes"] == 2
    assert worst_error(report, truth) < TOLERANCE
    assert not [row for row in report["host"] if any("Barrier" in (name or "")
                                                     for name in functions(row))]


def test_samples_that_could_not_be_taken_are_counted(trace, host_mode):
    run = trace(*launcher(host_mode), *scenario("unobserved", 600), via="bare")
    assert run.report()["host_sampling"]["lost"] > 0
    assert "samples were lost" in run.text()


def test_samples_past_the_size_budget_are_counted(sample):
    report, _ = sample(*scenario("phases", 200), CLPROF_MAX_SIZE=0)
    assert report["host_sampling"]["lost"] > 0 and "host" not in report
