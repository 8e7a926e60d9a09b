"""Builds test programs, runs them under clprof and reads the results. See tests/README.md."""

import functools
import hashlib
import json
import os
import platform
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("BUILD", "build")
PROGRAMS = ROOT / "tests/programs"
TRACER = BUILD / "lib/libclprof.so"
LINK_TIMERS = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lclprof-timers"]
LAUNCHER = BUILD / "bin/clprof"
REPORT = BUILD / "bin/clprof-report"
REPLAY = BUILD / "bin/clprof-replay"
SIM = BUILD / "tests/libsim.so"
PYTHON = "/usr/bin/python3"  # the one that sees the distribution's PyOpenCL

DRIVERS = {
    "sim": SIM,
    "pocl": Path("/etc/OpenCL/vendors/pocl.icd"),
    "oclgrind": Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so"),
}
CONDA_DRIVERS = ["pocl7", "intel"] if platform.machine() == "x86_64" else ["pocl7"]
REAL_DRIVERS = ["pocl", *CONDA_DRIVERS]
COMPILERS = {".c": "cc", ".cpp": "c++", ".f90": "gfortran", ".F90": "gfortran"}
TIMEOUT_S = 180


def need(present, what):
    """Skips the test when something is missing; in CI that is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_command(name):
    path = shutil.which(name)
    need(path, name)
    return path


def need_module(name):
    found = subprocess.run([PYTHON, "-c", f"import {name}"], capture_output=True)
    need(found.returncode == 0, f"the Python module {name}")


@functools.cache
def install_conda(name):
    return execute([ROOT / "tests/install-conda", name], status=None, timeout=1200)


def need_conda(name):
    """The folder of one of tests/install-conda's environments."""
    done = install_conda(name)
    need(done.returncode == 0, f"{name} from conda-forge: {done.stderr.strip()}")
    return Path(done.stdout.strip())


def driver_settings(driver):
    if driver == "own":  # whichever this machine's programs get
        return {"OCL_ICD_VENDORS": os.environ.get("OCL_ICD_VENDORS")}
    if driver in CONDA_DRIVERS:
        prefix = need_conda(driver)
        icd, = prefix.glob("etc/OpenCL/vendors/*.icd")
        return {"OCL_ICD_VENDORS": icd, "LD_LIBRARY_PATH": prefix / "cxx"}
    assert driver != "sim" or SIM.exists(), "run `make sim` first"
    need(DRIVERS[driver].exists(), driver)
    return {"OCL_ICD_VENDORS": DRIVERS[driver]}


def as_a_user():
    """A command prefix under which permissions hold for root too."""
    return [need_command("setpriv"), "--bounding-set=-all"] if os.geteuid() == 0 else []


def build(source, *flags, compiler=None, shared=False, opencl=True):
    """Compiles tests/programs/SOURCE, or an absolute path, and returns the binary's path.

    Flags come after the source, so they may name libraries and further sources.
    """
    source = PROGRAMS / source
    command = [need_command(compiler or COMPILERS[source.suffix]), "-O2", "-g", "-pthread"]
    command += ["-Wall", "-Wextra", "-Werror", f"-I{PROGRAMS}", f"-I{BUILD}/include"]
    command += ["-D_GNU_SOURCE"] if source.suffix == ".c" else []
    command += ["-shared", "-fPIC"] if shared else []
    command += [str(source), *map(str, flags)]
    command += ["-lOpenCL"] if opencl else []
    folder = BUILD / "tests/programs" / hashlib.sha1(repr(command).encode()).hexdigest()[:12]
    binary = folder / (f"lib{source.stem}.so" if shared else source.stem)
    inputs = [source, *source.parent.glob("*.h"), *PROGRAMS.glob("*.h"), *BUILD.glob("include/*")]
    inputs += [Path(flag) for flag in flags if os.path.isfile(flag)]
    if not binary.exists() or binary.stat().st_mtime < max(i.stat().st_mtime for i in inputs):
        folder.mkdir(parents=True, exist_ok=True)
        execute([*command, "-o", binary], cwd=folder)
    return binary


def patched_loader(path, old, new):
    """A copy of the system's ICD loader in which one name is another of the same length."""
    real = execute(["cc", "-print-file-name=libOpenCL.so.1"]).stdout.strip()
    content = Path(real).read_bytes()
    assert old in content and len(old) == len(new)
    path.write_bytes(content.replace(old, new))
    return path


def line_of(source, marker):
    """The number of the one line of tests/programs/SOURCE that has the comment `@marker`."""
    lines = (PROGRAMS / source).read_text().splitlines()
    found = [n for n, line in enumerate(lines, 1) if f"@{marker}" in line.split()]
    assert len(found) == 1, f"@{marker} is on {len(found)} lines of {source}"
    return found[0]


def environment(via="preload", driver="sim", **settings):
    """The environment of a run: ours without its clprof and OpenCL settings, plus `settings`."""
    ours = ("CLPROF_", "SIM_", "OCL_ICD_", "OPENCL_", "LD_PRELOAD")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    env.update(driver_settings(driver))
    env["POCL_CACHE_DIR"] = BUILD / f"tests/{driver}-cache"
    env["XDG_CACHE_HOME"] = BUILD / "tests/cache"  # away from what the user's doctor has stored
    env.update({
        "preload": {"LD_PRELOAD": TRACER},
        "layer": {"OPENCL_LAYERS": TRACER},
        "launcher": {},
        "bare": {},
    }[via])
    env.update(settings)
    return {name: str(value) for name, value in env.items() if value is not None}


def start(command, cwd=None, env=None, **options):
    """Starts a command in a process group of its own, with text pipes on all three streams."""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([str(word) for word in command], cwd=cwd, env=env, text=True,
                            errors="replace", start_new_session=True, **{**streams, **options})


def finish(process, status=0, timeout=TIMEOUT_S):
    """Waits for start()'s process. Its status must be `status` (-N: signal N; None: any)."""
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    assert status in (None, process.returncode), (
        f"{' '.join(process.args)} ended with {process.returncode}, not {status}\n{stderr}")
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def execute(command, cwd=None, env=None, status=0, timeout=TIMEOUT_S, **options):
    return finish(start(command, cwd, env, **options), status, timeout)


def make(*arguments, **settings):
    """Runs the Makefile, with time enough to build from nothing."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    execute(["make", "-s", f"-j{os.cpu_count()}", "WERROR=1", *arguments], cwd=ROOT,
            env={**env, **settings}, timeout=900)


def exports(library):
    """The symbols that a shared library defines, without the names of their versions."""
    lines = execute(["nm", "-D", "--defined-only", library]).stdout.splitlines()
    return {line.split()[2] for line in lines if line.split()[1] != "A"}


def clprof_report(*arguments, cwd=None, status=0):
    return execute([REPORT, *arguments], cwd=cwd, status=status)


def report(*arguments):
    """The JSON report of traces or folders."""
    return json.loads(clprof_report("--format", "json", *arguments).stdout)


def total(rows, key="count", **match):
    """Adds up one key over the rows that match: total(report["kernels"], name="tick")."""
    return sum(row[key] for row in rows if match.items() <= row.items())


@dataclass
class Run:
    """A program that has ended, and the folder it ran in."""

    folder: Path
    returncode: int
    stdout: str
    stderr: str

    @property
    def traces(self):
        return sorted(self.folder.glob("*.bin"))

    def report(self, *options):
        return report(*options, self.folder)

    def text(self, *options):
        return clprof_report(*options, self.folder).stdout

    @property
    def sim(self):
        """The simulated driver's own counts, of the last process that ended in order."""
        return json.loads(sim_stats_path(self.folder).read_text().splitlines()[-1])


def sim_stats_path(folder):
    return Path(f"{folder}.sim")


def run(folder, program, *arguments, via="preload", driver="sim", status=0, **settings):
    """Runs a program in `folder`. One that is named by its source is built first."""
    if Path(program).suffix in COMPILERS:
        program = build(program)
    Path(folder).mkdir(parents=True, exist_ok=True)
    env = environment(via, driver, **{"SIM_STATS": sim_stats_path(folder), **settings})
    launcher = [LAUNCHER] if via == "launcher" else []
    done = execute([*launcher, program, *arguments], folder, env, status)
    return Run(Path(folder), done.returncode, done.stdout, done.stderr)
