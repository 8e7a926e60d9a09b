"""clprof --doctor, and what traces and reports make of its figures."""

import json
import os
import re
import select
import signal
from pathlib import Path

import pytest

import sampling
from harness import (LAUNCHER, ROOT, SIM, TRACER, build, environment, execute, finish,
                     need_command, report, start, total)

CHECKS = ["runs", "same results", "counts", "nothing lost", "stamps", "measured"]


@pytest.fixture
def doctor(tmp_path):
    def run(*options, status=0, prefix=(), driver="sim", **settings):
        scratch = tmp_path / "scratch %p%q"
        scratch.mkdir(exist_ok=True)
        env = environment("bare", driver, **{"XDG_CACHE_HOME": tmp_path / "cache", **settings})
        done = execute([*prefix, LAUNCHER, "--doctor", *options], scratch,
                       {**env, "TMPDIR": str(scratch)}, status)
        assert list(scratch.iterdir()) == []
        return done

    return run


@pytest.fixture
def diagnosis(doctor):
    def run(*options, status=0, **settings):
        document = json.loads(doctor("-f", "json", *options, status=status, **settings).stdout)
        assert document["ok"] == (status == 0)
        return document

    return run


def failures(row):
    failed = [check for check in row["checks"] if not check["ok"]]
    assert all(check["advice"] for check in failed)
    return {check["name"]: check["message"] for check in failed}


def vendors(folder, **libraries):
    for name, library in libraries.items():
        (folder / f"{name}.icd").write_text(f"{library}\n")
    return folder


def test_a_real_driver_passes(diagnosis, real_driver):
    document = diagnosis("--budget", "100s", driver=real_driver)
    device, = document["devices"]
    assert [check["name"] for check in device["checks"]] == CHECKS
    assert document["loader"]["loads_layer"] and "4." in document["mpi"]["version"]
    assert min(device[key] for key in ("launch_ns", "floor_ns", "resolution_ns", "write_rate",
                                       "read_rate", "copy_rate")) > 0
    assert 0 < device["long_kernel"]["device_ns"] <= device["long_kernel"]["host_ns"]


def test_the_figures_are_the_drivers(diagnosis):
    """Costs are spent by the clock, so a busy machine can add to them but not take away."""
    device, = diagnosis(SIM_LAUNCH_COST_NS=20000, SIM_PROFILING_COST_NS=100000,
                        SIM_EVENT_COST_NS=400000, SIM_KERNEL_NS=7000,
                        SIM_BYTES_PER_NS=0.1)["devices"]
    assert 20000 <= device["launch_ns"] < device["flag_ns"] < device["event_ns"]
    assert device["flag_ns"] > 50000 and device["event_ns"] > 200000
    assert device["floor_ns"] == 7000
    assert all(0.99e8 < device[f"{kind}_rate"] <= 1e8 for kind in ("write", "read", "copy"))


@pytest.mark.parametrize("step_ns", [32, 52.083, 1000])
def test_the_resolution_is_the_step_of_the_devices_clock(diagnosis, step_ns):
    device, = diagnosis(SIM_STEP_NS=step_ns, SIM_KERNEL_NS=7100)["devices"]
    assert device["resolution_ns"] == pytest.approx(step_ns, abs=1.1)


def test_every_device_has_a_row_and_a_file(diagnosis):
    document = diagnosis(SIM_PLATFORMS=2, SIM_DEVICES=2)
    assert [platform["devices"] for platform in document["platforms"]] == [2, 2]
    assert [row["name"] for row in document["devices"]] == [
        f"Simulated device {number}" for number in range(4)]
    assert len({Path(row["stored_in"]).stat().st_ino for row in document["devices"]}) == 4


@pytest.mark.parametrize("settings, said", [
    ({"SIM_STAMPS": "dummy"}, "invalid times"),
    ({"SIM_FAULT": "late", "SIM_FAULT_EVERY": 50}, "invalid times"),
    ({"SIM_TICK_NS": 41.67}, "ticks"),
    ({"SIM_TICK_NS": 41.67, "SIM_ITEM_NS": 10}, "by its stamps"),
    ({"SIM_FAULT": "spin=huge", "SIM_ITEM_NS": 10}, "by its stamps"),
    ({"SIM_FAULT": "nothing=backwards"}, "An empty kernel"),
    ({"SIM_MODE": "virtual", "SIM_BYTES_PER_NS": 0.01}, "outruns"),
])
def test_false_stamps_fail_and_give_no_floor(diagnosis, settings, said):
    device, = diagnosis(status=1, **settings)["devices"]
    (name, message), = failures(device).items()
    assert name == "stamps" and said in message
    assert "floor_ns" not in device and "floor_ns 0\n" in Path(device["stored_in"]).read_text()


@pytest.mark.parametrize("how, name, said", [
    ("data", "same results", "sees other data"),
    ("crash", "same results", "crashed"),
    ("extra", "counts", "32 write commands"),
    ("vanish", "nothing lost", "not whole"),
])
def test_harm_that_comes_with_tracing_is_found(diagnosis, how, name, said):
    device, = diagnosis(status=1, LD_PRELOAD=build("meddler.c", shared=True), MEDDLE=how)["devices"]
    assert list(failures(device)) == [name] and said in failures(device)[name]


@pytest.mark.parametrize("fault, said", [("hang", "had not finished"), ("fail", "clWaitForEvents"),
                                         ("refuse", "clEnqueueNDRangeKernel")])
def test_a_device_that_fails_by_itself_is_not_measured(diagnosis, tmp_path, fault, said):
    device, = diagnosis("--budget", "2s", status=1, SIM_FAULT=fault)["devices"]
    assert said in failures(device)["runs"]
    assert "launch_ns" not in device and not (tmp_path / "cache").exists()


def test_a_driver_that_crashes_or_hangs_fails_its_own_row(diagnosis, tmp_path):
    bad = {name: build("bad_driver.c", f"-DACTION={action}", shared=True, opencl=False)
           for name, action in {"crashes": "raise(SIGSEGV)", "hangs": "pause()"}.items()}
    document = diagnosis("--budget", "5s", status=1, OCL_ICD_VENDORS=vendors(
        tmp_path, good=SIM, stale="libnowhere.so", **bad))
    good, crashes, hangs = document["devices"]
    assert good["name"] == "Simulated device 0" and not failures(good) and good["launch_ns"]
    assert crashes["name"].endswith("crashes.icd") and "crashed" in failures(crashes)["starts"]
    assert hangs["name"].endswith("hangs.icd") and "not finished" in failures(hangs)["starts"]
    assert document["idle_drivers"] == [str(tmp_path / "stale.icd")]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_doctor_leaves_no_file_and_no_process(tmp_path, number):
    scratch, pipe = tmp_path / "scratch", tmp_path / "pipe"
    scratch.mkdir()
    os.mkfifo(pipe)
    driver = build("bad_driver.c", '-DACTION=(fork(), open(getenv("PIPE"), O_WRONLY), pause())',
                   shared=True, opencl=False)
    process = start([LAUNCHER, "--doctor"], env=environment(
        "bare", TMPDIR=scratch, PIPE=pipe, OCL_ICD_VENDORS=vendors(tmp_path, hangs=driver)),
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))  # a background job ignores SIGINT
    with open(pipe) as held:
        process.send_signal(number)
        finish(process, -number)
        assert select.select([held], [], [], 60)[0], "a process of the driver's is left"
    assert list(scratch.iterdir()) == []


def test_no_device_is_a_failure(doctor, tmp_path):
    text = doctor(status=1, OCL_ICD_VENDORS=vendors(tmp_path, stale="libnowhere.so")).stdout
    assert "stale.icd" in text and "FAILED devices: The loader finds no OpenCL device." in text


def test_no_loader_is_a_failure(doctor, tmp_path):
    (tmp_path / "libOpenCL.so.1").touch()  # hides the system's
    text = doctor(status=1, LD_LIBRARY_PATH=tmp_path).stdout
    assert "FAILED loader: No libOpenCL.so.1 was found." in text


def test_a_loader_without_layers_is_listed_and_fails_nothing(diagnosis, old_loader):
    document = diagnosis(LD_LIBRARY_PATH=old_loader)
    assert document["loader"] == {"path": str(old_loader / "libOpenCL.so.1"), "loads_layer": False}
    assert [check["name"] for check in document["devices"][0]["checks"]] == CHECKS


@pytest.mark.parametrize("mpi, version", [("openmpi", r"mpirun \(Open MPI\) [\d.]+"),
                                          ("mpich", r"HYDRA build details: Version: [\d.]+")])
def test_the_mpi_is_named_with_its_version(diagnosis, tmp_path, mpi, version):
    (tmp_path / "mpirun").symlink_to(need_command(f"mpirun.{mpi}"))
    found = diagnosis(PATH=f"{tmp_path}:{os.environ['PATH']}")["mpi"]
    assert found["path"] == str(tmp_path / "mpirun") and re.fullmatch(version, found["version"])


def test_refused_sampling_is_explained_and_fails_nothing(diagnosis):
    modes = diagnosis(prefix=sampling.forbidding("perf_event_open", "kill"))["host_sampling"]
    assert not modes["perf"]["allowed"] and modes["perf"]["advice"]
    assert modes["timer"]["allowed"] == sampling.works_here("timer")


def test_the_users_own_settings_do_not_matter(doctor):
    text = doctor(LD_PRELOAD=TRACER, CLPROF_DEVICE=0, CLPROF_WINDOW="5s-", CLPROF_OVERHEAD=1,
                  CLPROF_MAX_SIZE=0, CLPROF_STACK_DEPTH=0, CLPROF_RANKS=7, CLPROF_UNWIND="?",
                  SLURM_PROCID=3, SLURM_STEP_ID=0).stdout
    assert f"  ok: {', '.join(CHECKS)}\n" in text and text.endswith("\nEvery check holds.\n")


@pytest.mark.parametrize("cache", [None, "/dev/null/cache"])
def test_figures_that_cannot_be_stored_are_still_shown(doctor, cache):
    text = doctor(HOME=None, XDG_CACHE_HOME=cache).stdout
    assert "Bandwidth: " in text and "Not stored" in text


@pytest.mark.parametrize("words", [["./app"], ["-o", "x"], ["--against", "x"], ["-f", "html"],
                                   ["--budget", "soon"]])
def test_wrong_usage(doctor, words):
    done = doctor(*words, status=2)
    assert done.stderr.startswith("clprof: --") and not done.stdout


@pytest.fixture
def calibrated(diagnosis, tmp_path):
    """The settings under which the simulated device has these figures."""
    path = Path(diagnosis()["devices"][0]["stored_in"])
    names = path.read_text().split()[::2]

    def store(spoil=lambda text: text, **figures):
        figures = {"launch_ns": 1, **figures}
        path.write_bytes(spoil("".join(f"{n} {figures.get(n, 0)}\n" for n in names)).encode())
        return {"XDG_CACHE_HOME": tmp_path / "cache"}

    return store


def words_of(run, *options):
    return " ".join(run.text(*options).split())


def test_a_report_sets_rates_and_kernels_beside_the_devices_best(trace, calibrated, tmp_path):
    settings = calibrated(floor_ns=7000, write_rate=11 * 10**9, read_rate=12 * 10**9)
    short, long = (trace("ticks.c", SIM_KERNEL_NS=ns, **settings) for ns in (13000, 15000))
    said = "The time of tick is mostly the driver's floor: an empty kernel reads 7.00 us."
    assert said in words_of(short, "--brief") and "floor" not in long.text()
    assert re.search(r"device's best .*\n(.*\n)?  read .* 12.0 GB/s ", short.text())
    stored = {tmp_path / "short.json": short, tmp_path / "long.json": long}
    for path, run in stored.items():
        path.write_text(run.text("--format", "json"))
    for document in short.report(), report(*stored):
        assert [row["floor_ns"] for row in document["kernels"]] == [7000]
        assert {row["kind"]: row.get("best_rate") for row in document["transfers"]} == {
            "read": 12e9, "fill": None}


def test_runs_with_and_without_figures_share_their_device(trace, calibrated):
    runs = trace("ticks.c"), trace("ticks.c", **calibrated(floor_ns=7000))
    assert "device's best" not in runs[0].text()
    assert [row["count"] for row in report(*(run.folder for run in runs))["kernels"]] == [20]


@pytest.mark.parametrize("spoil, is_used", [
    (lambda text: text.replace("\n", " \r\n"), True),
    (lambda text: text[:-2], False),
    (lambda text: text[:40], False),
    (lambda text: "", False),
    (lambda text: "\0" * 5000, False),
], ids=["line ends", "cut in a number", "cut", "empty", "zeros"])
def test_a_damaged_file_is_no_file(trace, calibrated, spoil, is_used):
    document = trace("ticks.c", **calibrated(spoil, floor_ns=7000, copy_rate=123)).report()
    assert document["kernels"][0].get("floor_ns") == (7000 if is_used else None)
    assert document["processes"][0]["uncalibrated"] != is_used


def test_a_budget_goes_by_the_devices_own_cost_of_an_event(trace, calibrated):
    def timed(**settings):
        run = trace("ticks.c", 5000, 50, CLPROF_OVERHEAD=20, SIM_LAUNCH_COST_NS=20000, **settings)
        return total(run.report()["kernels"], "timed")

    assert timed(**calibrated(event_ns=80000)) < timed() < timed(**calibrated(event_ns=100))


@pytest.mark.parametrize("program, settings, events, flags", [
    (["ticks.c", 300], {}, 302, 302 * 10),
    (["ticks.c", 300], {"CLPROF_DEVICE": 0}, 0, 0),
    (["flag_cost.c", 1], {}, 10, 0),
    (["chained.c"], {}, 0, pytest.approx(4000 * 200, rel=0.5)),
], ids=["all added", "host only", "own flag", "own events"])
def test_only_what_the_tracer_adds_counts_as_its_cost(trace, calibrated, program, settings, events,
                                                      flags):
    figures = calibrated(event_ns=3000, flag_ns=10, flag_with_event_ns=200)
    process, = trace(*program, **figures, **settings).report()["processes"]
    assert (process["events_ns"], process["flags_ns"]) == (events * 3000, flags)


def test_under_a_budget_each_added_event_counts_once(trace, calibrated):
    result = trace("ticks.c", 10000, 20, SIM_LAUNCH_COST_NS=20000, SIM_EVENT_COST_NS=50000,
                   CLPROF_OVERHEAD=5, **calibrated(event_ns=50000)).report()
    rows = result["kernels"] + result["transfers"]
    timed = total(rows) - total(rows, "untimed")
    assert timed < 1000 and result["processes"][0]["events_ns"] == timed * 50000


def test_costly_events_are_on_the_first_screen_until_they_are_mended(trace, calibrated):
    def first_screen(**settings):
        costs = {"SIM_LAUNCH_COST_NS": 20000, "SIM_EVENT_COST_NS": 50000}
        return words_of(trace("ticks.c", 10000, 20, **{**costs, **settings}), "--brief")

    assert re.search(r"may have taken .* --doctor measures it. CLPROF_OVERHEAD=5",
                     first_screen(SIM_LAUNCH_COST_NS=0, SIM_EVENT_COST_NS=8000))
    settings = calibrated(event_ns=50000)
    assert re.search(r"took about \d+ ms, \d+% of this run. CLPROF_OVERHEAD=5",
                     first_screen(**settings))
    assert "Timing the" not in first_screen(CLPROF_OVERHEAD=5, **settings)


@pytest.mark.parametrize("settings", [{}, {"SIM_LATENCY_NS": 1e6}, {"CLPROF_MAX_SIZE": "1k"}],
                         ids=["plain", "slow waits", "totals"])
def test_a_cost_that_the_devices_work_hides_is_not_mentioned(trace, calibrated, settings):
    run = trace("ticks.c", 4000, 100, SIM_KERNEL_NS=300000, SIM_EVENT_COST_NS=100000, **settings,
                **calibrated(event_ns=100000))
    process, = run.report()["processes"]
    assert process["events_ns"] > 4000 * 90000 and "Timing the" not in run.text()


@pytest.mark.parametrize("batch, kernel_ns, added_ns", [(1, 2e6, 1e6), (20, 6e5, 4.3e5)],
                         ids=["each waited for", "partly hidden"])
def test_the_cost_is_what_the_run_has_lost(trace, calibrated, batch, kernel_ns, added_ns):
    run = trace("ticks.c", 400, batch, SIM_KERNEL_NS=kernel_ns, SIM_EVENT_COST_NS=1e6,
                **calibrated(event_ns=10**6))
    said_ms = re.search(r"took about (\d+) ms", words_of(run))[1]
    assert 0.9 * 400 * added_ns < float(said_ms) * 1e6 <= (
        run.report()["processes"][0]["wall_ns"] - 400 * kernel_ns + 1e6)


@pytest.mark.parametrize("threads, batch", [(1, 100), (1, 1), (2, 100)])
def test_the_path_counts_each_cost_once_and_threads_side_by_side(trace, calibrated, threads, batch):
    run = trace(ROOT / "tests/bench/launch_storm.c", 400, batch, threads, SIM_EVENT_COST_NS=1e6,
                SIM_LATENCY_NS=1e5, **calibrated(event_ns=50000))
    on_path_ns = sum(row.get("timing_ns", 0) for row in run.report()["critical_path"])
    assert on_path_ns == pytest.approx(400 * 50000, rel=0.1)


@pytest.mark.parametrize("window, verb", [(None, "took about"), ("-10", "may have taken")])
def test_where_the_flag_is_the_cost_no_budget_is_offered(trace, calibrated, window, verb):
    text = words_of(trace("ticks.c", 2000, 20, SIM_PROFILING_COST_NS=50000, CLPROF_WINDOW=window,
                          **calibrated(flag_ns=50000, event_ns=100)), "--brief")
    assert verb in text and "CLPROF_DEVICE=0 avoids it" in text and "CLPROF_OVERHEAD" not in text
