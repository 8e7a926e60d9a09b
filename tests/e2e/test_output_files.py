"""What clprof-report -o does to the file that was there, and its end when memory runs out."""

import os
import re
import signal
import time

import pytest

import harness
from harness import REPORT, as_a_user, build, clprof_report, execute

FORMATS = re.findall(r"X\((\w+)\) *\\?$", (harness.ROOT / "analyzer/cli/registry.c").read_text(),
                     re.MULTILINE)
EACH_WRITER = pytest.mark.parametrize("name", ["json", "perfetto", "sqlite"])


@pytest.fixture(scope="module")
def traced(trace):
    return trace("ticks.c", 2000, 100).folder


@pytest.fixture(scope="module")
def runs(trace):
    return trace(harness.LAUNCHER, "--runs", 2, build("ticks.c"), via="bare").folder / "runs"


@pytest.fixture
def good(tmp_path):
    path = tmp_path / "report"
    path.write_text("good")
    return path


def write(name, path, source, *before, status=0):
    return execute([*before, REPORT, "--format", name, "-o", path, source], status=status)


def expected(name, source, folder):
    write(name, folder / "expected", source)
    return (folder / "expected").read_bytes()


def check_failure_leaves_the_file(name, good, source):
    for path in (good, good.with_name("new")):
        said = write(name, path, source, "prlimit", "--fsize=10", status=2).stderr
        assert said.startswith(f"clprof-report: {path}: ")
    assert list(good.parent.iterdir()) == [good] and good.read_text() == "good"


@pytest.mark.parametrize("name", [name.replace("_", "-") for name in FORMATS])
def test_a_failed_write_leaves_the_file(traced, good, name):
    check_failure_leaves_the_file(name, good, traced)


def test_a_failed_write_leaves_the_baseline(runs, good):
    check_failure_leaves_the_file("json", good, runs)


def test_an_interrupted_report_leaves_the_file(trace, good):
    source = trace("ticks.c", 500000, 100, SIM_MODE="fast").folder
    process = harness.start([REPORT, "--format", "sqlite", "-o", good, source])
    while not any(path.stat().st_size for path in good.parent.glob(".*")):
        assert process.poll() is None
        time.sleep(0.001)
    process.terminate()
    harness.finish(process, -signal.SIGTERM)
    assert list(good.parent.iterdir()) == [good] and good.read_text() == "good"


@EACH_WRITER
def test_links_stay_and_their_file_is_written(traced, good, tmp_path, name):
    (tmp_path / "sub").mkdir()
    links = {tmp_path / "sub/link": "../report", tmp_path / "sub/dangling": "../absent"}
    for link, target in links.items():
        link.symlink_to(target)
        write(name, link, traced)
        assert link.is_symlink() and link.read_bytes() == expected(name, traced, tmp_path)
    good.write_bytes(bytes(10**7))
    os.link(good, tmp_path / "hard")
    write(name, good, traced)
    assert (tmp_path / "hard").read_bytes() == expected(name, traced, tmp_path)


def test_a_loop_of_links_is_refused(traced, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert "symbolic links" in write("text", tmp_path / "loop", traced, status=2).stderr


@EACH_WRITER
def test_mode_and_owner_stay_and_a_new_file_follows_the_umask(traced, good, name):
    owner = 12345 if os.geteuid() == 0 else os.geteuid()
    os.chown(good, owner, -1)
    good.chmod(0o604)
    write(name, good, traced)
    assert (good.stat().st_mode & 0o777, good.stat().st_uid) == (0o604, owner)
    write(name, good.with_name("new"), traced, "sh", "-c", 'umask 027; exec "$@"', "sh")
    assert good.with_name("new").stat().st_mode & 0o777 == 0o640


@EACH_WRITER
def test_the_files_permission_decides_and_not_the_folders(traced, good, tmp_path, name):
    whole = expected(name, traced, tmp_path)
    good.chmod(0o444)
    assert "Permission denied" in write(name, good, traced, *as_a_user(), status=2).stderr
    assert good.read_text() == "good"
    good.chmod(0o644)
    tmp_path.chmod(0o555)
    write(name, good, traced, *as_a_user())
    assert good.read_bytes() == whole


@pytest.mark.parametrize("name", ["json", "perfetto"])
def test_descriptors_and_pipes_are_written_to(traced, good, tmp_path, name):
    whole = clprof_report("--format", name, traced).stdout
    assert write(name, "/dev/stdout", traced).stdout == whole
    with good.open("a") as out:
        execute([REPORT, "--format", name, "-o", "/dev/stdout", traced], stdout=out)
    assert good.read_text() == "good" + whole
    os.mkfifo(tmp_path / "pipe")
    process = harness.start([REPORT, "--format", name, "-o", tmp_path / "pipe", traced])
    assert (tmp_path / "pipe").read_text() == whole
    harness.finish(process)


@pytest.mark.parametrize("name", ["json", "html", "sqlite", "compare"])
def test_too_little_memory_gives_a_message_and_status_2(traced, runs, good, name):
    arguments = ["compare", runs, runs] if name == "compare" else ["-f", name, "-o", good, traced]

    def within(kb, *words):
        return execute(["prlimit", f"--data={kb * 1024}", REPORT, *words], status=None)

    starts = next(kb for kb in range(256, 10**5, 64) if within(kb, "--version").returncode == 0)
    for kb in range(starts, 10**6, 128):
        done = within(kb, *arguments)
        if done.returncode == 0:
            break
        assert done.returncode == 2
        assert re.fullmatch("clprof-report: out of memory.*\n", done.stderr)
        assert list(good.parent.iterdir()) == [good] and good.read_text() == "good"
    assert done.returncode == 0 and kb > starts
