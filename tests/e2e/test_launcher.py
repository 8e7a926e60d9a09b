"""The clprof command."""

import json
import os
import pty
import re
import shutil
import signal

import pytest

import harness
from harness import BUILD, LAUNCHER, PROGRAMS, PYTHON, TRACER, build, need_command, total


def launch(folder, *arguments, **options):
    return harness.run(folder, LAUNCHER, *arguments, via="bare", **options)


def environment_seen(folder, *options, **settings):
    printed = launch(folder, *options, "env", "-0", **settings).stdout
    return dict(entry.split("=", 1) for entry in printed.split("\0") if entry)


def launches_in(path):
    return total(harness.report(path)["kernels"], name="tick")


def test_the_report_goes_to_stderr(tmp_path):
    run = launch(tmp_path, build("ticks.c"))
    assert run.stdout == "result 0\n"
    assert run.stderr == harness.clprof_report("--brief", "trace.bin", cwd=tmp_path).stdout + (
        "clprof: wrote trace.bin\n"
        "clprof: for all tables and the call tree: clprof-report trace.bin\n")


def test_all_prints_the_whole_report(tmp_path):
    run = launch(tmp_path, "--all", build("ticks.c"))
    assert run.stderr == harness.clprof_report("--all", "trace.bin",
                                               cwd=tmp_path).stdout + "clprof: wrote trace.bin\n"


@pytest.mark.parametrize("output, other", [("a $b's*.bin", None), ("-t.bin", None),
                                           ("trace.bin", "trace.other.bin")])
def test_the_suggested_command_names_this_runs_traces(tmp_path, output, other):
    ticks = build("ticks.c")
    if other:
        launch(tmp_path, "-o", other, ticks, 500)
    run = launch(tmp_path, f"--output={output}", "sh", "-c", f"{ticks} 11; {ticks} 12")
    words = run.stderr.rpartition("clprof-report ")[2]
    shown = harness.execute(["sh", "-c", f"{harness.REPORT} --format json {words}"], tmp_path)
    assert total(json.loads(shown.stdout)["kernels"], name="tick") == 23


def test_arguments_and_stdin_reach_the_program(tmp_path):
    script = 'printf "%s|" "$@"; cat'
    process = harness.start([LAUNCHER, "--", "sh", "-c", script, "sh", "-o", "a b", "", "--help"],
                            tmp_path)
    assert process.communicate("typed")[0] == "-o|a b||--help|typed"


def test_only_this_runs_traces_are_reported(tmp_path):
    ticks = build("ticks.c")
    launch(tmp_path, "-o", "trace.other.bin", ticks, 500)
    launch(tmp_path, "sh", "-c", f"{ticks} 600; {ticks} 700; {ticks} 800")
    run = launch(tmp_path, "sh", "-c", f"mkdir sub; {ticks} 11; cd sub; {ticks} 12")
    ours = [path.name for path in run.traces if launches_in(path) in (11, 12)]
    assert run.stderr.startswith(harness.clprof_report("--brief", *ours, cwd=tmp_path).stdout)
    assert "wrote 2 traces" in run.stderr


@pytest.mark.parametrize("output, written", [
    ("a.trace", "a.trace"),
    ("plain", "plain"),
    ("new/deep/", "new/deep/trace.bin"),
    ("new/deep/t.bin", "new/deep/t.bin"),
    (".", "trace.bin"),
    ("%h-%p.bin", "*-*.bin"),
    ("by-%p/t.bin", "by-*/t.bin"),
    ("100%%.bin", "100%.bin"),
    ("a [b]*\\.bin", "a *.bin"),
    ("-dash.bin", "-dash.bin"),
    (".hidden", ".hidden"),
])
def test_output_paths(tmp_path, output, written):
    folder = tmp_path / "50%p [x]"
    run = launch(folder, "-o", output, build("ticks.c"))
    path, = folder.glob(written)
    assert launches_in(path) == 10
    assert "scenario.h:" in run.stderr


def test_options_set_their_variables(tmp_path):
    options = {"overhead": "5", "stack-depth": "9", "device": "0", "ranks": "0,8-15",
               "max-size": "200M", "window": "1s-2s", "sources": "0", "unwind": "libunwind"}
    seen = environment_seen(tmp_path, *(f"--{name}={value}" for name, value in options.items()),
                            CLPROF_DEVICE="1")
    for name, value in options.items():
        assert seen["CLPROF_" + name.upper().replace("-", "_")] == value


def test_lists_are_extended_once_and_the_run_id_is_fresh(tmp_path):
    before = {
        "LD_PRELOAD": "libm.so.6",
        "OPENCL_LAYERS": "other.so",
        "PYTHONPATH": "",
        "CLPROF_RUN_ID": "stale"
    }
    seen = environment_seen(tmp_path, LAUNCHER, **before)
    assert seen["LD_PRELOAD"] == f"{TRACER}:libm.so.6"
    assert seen["OPENCL_LAYERS"] == f"other.so:{TRACER}"
    assert seen["PYTHONPATH"] == f"{BUILD}/lib/clprof/python"
    assert seen["CLPROF_OUTPUT"] == f"{tmp_path}/trace.bin"
    assert seen["CLPROF_RUN_ID"] not in ("stale", environment_seen(tmp_path)["CLPROF_RUN_ID"])
    assert "CLPROF_LOADER" not in seen


@pytest.mark.parametrize("arguments, settings, named", [
    (["--overhead", "much"], {}, "CLPROF_OVERHEAD"),
    ([], {"CLPROF_MAX_SIZE": "big"}, "CLPROF_MAX_SIZE"),
    (["-o", "%z"], {}, "CLPROF_OUTPUT"),
    (["-o", "/bin/sh/new/t.bin"], {}, "/bin/sh: Not a directory"),
    (["-o", "/bin/sh/t.bin"], {"PMI_RANK": "1"}, "/bin/sh: Not a directory"),
    (["--runs", "0"], {}, "--runs"),
    (["--runs", "2x"], {}, "--runs"),
    (["--runs", "2", "-o", "%p"], {}, "--runs"),
    (["--runs", "2"], {"PMI_RANK": "1"}, "mpirun"),
    (["--no-such-option"], {}, "--no-such-option"),
])
def test_wrong_usage_stops_before_the_program(tmp_path, arguments, settings, named):
    run = launch(tmp_path, *arguments, "echo", "ran", status=2, **settings)
    assert run.stdout == "" and named in run.stderr


def test_a_folder_that_cannot_be_written_stops_before_the_program(tmp_path):
    (tmp_path / "locked").mkdir(0o555)
    run = harness.run(tmp_path, *harness.as_a_user(), LAUNCHER, "-o", "locked/new/t.bin", "echo",
                      "ran", via="bare", status=2)
    assert run.stdout == "" and "locked: Permission denied" in run.stderr


def test_the_program_can_make_the_folder_itself(tmp_path):
    launch(tmp_path, "-o", "out/t.bin", "sh", "-c", f"mkdir out && {build('ticks.c')}")
    assert launches_in(tmp_path / "out") == 10


def test_a_misspelt_setting_is_named_once_wherever_it_is_set(tmp_path):
    run = launch(tmp_path, "--no-report", "env", "CLPROF_DEVISE=0", build("ticks.c"),
                 CLPROF_OUPUT="x")
    assert re.findall(r"did you mean (\w+)", run.stderr) == ["CLPROF_OUTPUT", "CLPROF_DEVICE"]


def test_a_program_that_cannot_run(tmp_path):
    (tmp_path / "data").touch()
    shutil.copy(build("ticks.c"), tmp_path / "here")
    assert "no program" in launch(tmp_path, status=2).stderr
    assert "cannot run ./absent: No such file" in launch(tmp_path, "./absent", status=127).stderr
    assert "Permission denied" in launch(tmp_path, "./data", status=126).stderr
    assert "try ./here" in launch(tmp_path, "here", status=127, PATH="/usr/bin").stderr


@pytest.mark.parametrize("script, status", [("exit 3", 3), ("exit 127", 127),
                                            ("kill -TERM $$", -15), ("kill -KILL $$", -9),
                                            ("kill -PIPE $$", -13)])
def test_it_ends_as_the_program_did_and_still_reports(tmp_path, script, status):
    assert "scenario.h:" in launch(tmp_path, "sh", "-c", f"{build('ticks.c')}; {script}",
                                   status=status).stderr


COUNT_SIGNALS = """if True:
    import signal, sys
    watched = [int(sys.argv[1])]
    signal.pthread_sigmask(signal.SIG_BLOCK, watched)
    print("ready", flush=True)
    signal.sigwait(watched)
    sys.exit(42 if signal.sigtimedwait(watched, 0.2) else 41)"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1])
def test_signals_are_passed_on(tmp_path, number):
    process = harness.start([LAUNCHER, PYTHON, "-c", COUNT_SIGNALS, int(number)], tmp_path)
    assert process.stdout.readline() == "ready\n"
    process.send_signal(number)
    harness.finish(process, 41)


def test_control_c_arrives_once(tmp_path):
    keyboard, terminal = pty.openpty()
    path = os.ttyname(terminal)
    process = harness.start([LAUNCHER, PYTHON, "-c", COUNT_SIGNALS, int(signal.SIGINT)], tmp_path,
                            preexec_fn=lambda: os.open(path, os.O_RDWR))
    assert process.stdout.readline() == "ready\n"
    os.write(keyboard, b"\3")
    harness.finish(process, 41)
    os.close(keyboard)
    os.close(terminal)


def test_killing_the_launcher_kills_the_program(tmp_path):
    process = harness.start([LAUNCHER, "sh", "-c", "echo ready; exec sleep 600"], tmp_path)
    assert process.stdout.readline() == "ready\n"
    process.kill()
    harness.finish(process, -signal.SIGKILL, timeout=30)  # the pipes close when the program ends


def test_ignored_and_blocked_signals_are_inherited(tmp_path):
    def prepare():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    show = ["grep", "^Sig[BI]", "/proc/self/status"]
    bare, launched = (harness.execute(command, tmp_path, preexec_fn=prepare).stdout
                      for command in (show, [LAUNCHER, *show]))
    assert launched == bare != ""


def test_runs_get_a_folder_each_and_earlier_ones_are_set_aside(tmp_path):
    for runs, launches in ((3, 5), (3, 6), (2, 7)):
        launch(tmp_path, "--runs", runs, "-o", "out/new", build("ticks.c"), launches)
    found = {path.name: launches_in(path) for path in (tmp_path / "out/new").iterdir()}
    assert found == {
        "run-001": 7,
        "run-002": 7,
        "run-001.old": 6,
        "run-002.old": 6,
        "run-003.old": 6
    }


def test_runs_stop_at_a_failure(tmp_path):
    run = launch(tmp_path, "--runs", 3, "sh", "-c", f"{build('ticks.c')}; exit 5", status=5,
                 CLPROF_OUTPUT="")
    assert run.stdout == "result 0\n" and "stopped at run 1" in run.stderr
    refused = harness.clprof_report("compare", "runs", "runs", cwd=tmp_path, status=2)
    assert "incomplete" in refused.stderr


def test_runs_that_record_nothing_are_a_failure(tmp_path):
    run = launch(tmp_path, "--runs", 3, "true", status=2)
    assert "stopped at run 1, which recorded nothing" in run.stderr


@pytest.mark.parametrize("command, advice", [
    (lambda: ["true"], "Possible causes"),
    (lambda: ["env", "-i", "true"], "Put clprof after them"),
    (lambda: [build("plugin_host.c", "-static", opencl=False)], "statically linked"),
    (lambda: ["-o", "out/", "sh", "-c", f"{build('ticks.c')}; rm -r out"], "out has been removed"),
    (lambda: ["sh", "-c", 'rm -r "$PWD"'], "has been removed"),
])
def test_a_run_that_recorded_nothing_is_explained(tmp_path, command, advice):
    launch(tmp_path, build("ticks.c"))  # an earlier run's trace must not pass for this one's
    run = launch(tmp_path, *command())
    assert "nothing was recorded" in run.stderr and advice in run.stderr


def test_only_causes_that_can_be_true_are_listed(tmp_path):
    with_driver = launch(tmp_path, "true").stderr
    assert "another kind of device" in with_driver and "no OpenCL platform" not in with_driver
    without = launch(tmp_path, "true", OCL_ICD_VENDORS=tmp_path).stderr
    assert "finds no OpenCL platform" in without and "another kind of device" not in without
    assert "as a layer" not in with_driver + without


def test_a_program_that_records_has_its_driver_started_once(tmp_path):
    launch(tmp_path / "run", build("ticks.c"), LD_DEBUG="files", LD_DEBUG_OUTPUT=tmp_path / "log")
    logs = "".join(log.read_text() for log in tmp_path.glob("log.*"))
    assert logs.count(f"calling init: {harness.SIM}") == 1


def test_a_trace_that_went_to_a_device_is_not_called_missing(tmp_path):
    (tmp_path / "null").symlink_to("/dev/null")
    said = launch(tmp_path, "-o", "null", build("ticks.c")).stderr
    assert said == f"clprof: no report: {tmp_path}/null is not a regular file\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_setuid_program_is_explained(tmp_path):
    program = shutil.copy("/bin/true", tmp_path)
    shutil.chown(program, "nobody")
    os.chmod(program, 0o4755)
    assert "setuid" in launch(tmp_path, program).stderr


def test_a_tree_with_a_space_in_its_path(trace, tmp_path):
    for part in ("bin", "lib"):
        shutil.copytree(BUILD / part, tmp_path / "my tools" / part, symlinks=True)
    run = trace(tmp_path / "my tools/bin/clprof", build("ticks.c"), via="bare")
    assert launches_in(run.folder) == 10 and "ld.so" not in run.stderr


def test_a_sanitized_program_with_default_options_of_its_own(trace):
    program = build("ticks.c", "-fsanitize=address", PROGRAMS / "own_asan_options.c")
    assert "does not come first" in trace(program, status=1).stderr
    run = trace(program, via="launcher")
    assert launches_in(run.folder) == 10


MPIRUNS = {"mpirun.openmpi": ["--allow-run-as-root", "--oversubscribe"], "mpirun.mpich": []}


@pytest.mark.parametrize("mpirun", MPIRUNS)
def test_before_mpirun_there_is_one_report(tmp_path, mpirun):
    ticks = build("ticks.c")
    run = launch(tmp_path, need_command(mpirun), *MPIRUNS[mpirun], "-n", 2, ticks, ":", "-n", 1,
                 ticks)
    assert launches_in(tmp_path) == 30
    assert run.stderr.count("wrote 3 traces") == 1


@pytest.mark.parametrize("mpirun", MPIRUNS)
def test_a_job_makes_the_folder_of_its_traces(tmp_path, mpirun):
    launch(tmp_path, "-o", "no/dir/t.bin", need_command(mpirun), *MPIRUNS[mpirun], "-n", 3,
           build("ticks.c"))
    assert launches_in(tmp_path / "no/dir") == 30


@pytest.mark.parametrize("mpirun", MPIRUNS)
def test_after_mpirun_there_is_no_report_per_rank(tmp_path, mpirun):
    run = harness.run(tmp_path, need_command(mpirun), *MPIRUNS[mpirun], "-n", 3, LAUNCHER,
                      build("ticks.c"), via="bare")
    assert len(run.traces) == 3 and launches_in(tmp_path) == 30
    assert run.stderr.count("clprof: ") == 1 and "clprof-report" in run.stderr


def test_a_rank_gets_no_run_id_of_its_own(tmp_path):
    assert "CLPROF_RUN_ID" not in environment_seen(tmp_path, OMPI_COMM_WORLD_RANK=1)


def test_open_mpi_is_told_what_to_take_to_other_hosts(tmp_path):
    shutil.copy("/bin/echo", tmp_path / "orterun")
    for part in launch(tmp_path, "./orterun", "first", ":", "second").stdout.split(" : "):
        for name in ("LD_PRELOAD", "OPENCL_LAYERS", "CLPROF_OUTPUT", "CLPROF_RUN_ID"):
            assert f"-x {name} " in part
