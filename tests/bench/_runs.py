"""What the bench sections share: ways to run a program or a report, timing, and targets."""

import contextlib
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import harness

HERE = Path(__file__).parent
PEER = sys.argv[1] if len(sys.argv) > 1 else None


def program(name):
    return harness.build(HERE / name)


def bare(driver="sim", **settings):
    return harness.environment("bare", driver, **settings)


def traced(driver="sim", **settings):
    return harness.environment("preload", driver, **settings)


def peer(driver="sim", **settings):
    """Intel's OpenCL Intercept Layer, keeping device and host totals."""
    loader = harness.execute(["cc", "-print-file-name=libOpenCL.so.1"]).stdout.strip()
    return bare(driver, LD_PRELOAD=PEER, CLI_OpenCLFileName=os.path.realpath(loader),
                CLI_DevicePerformanceTiming=1, CLI_HostPerformanceTiming=1, CLI_ReportToStderr=1,
                **settings)


@dataclass
class Sample:
    stdout: str
    wall_s: float
    cpu_s: float
    switches: int
    trace_bytes: int
    report: dict

    @property
    def launch_ns(self):
        return float(self.stdout.splitlines()[-1].split()[0])


def sample(command, env, with_report=False):
    with tempfile.TemporaryDirectory() as folder:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        done = subprocess.run([str(word) for word in command], cwd=folder, check=True, text=True,
                              env={"CLI_DumpDir": folder, **env}, capture_output=True)
        wall_s, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        switches = after.ru_nvcsw + after.ru_nivcsw - before.ru_nvcsw - before.ru_nivcsw
        size = sum(trace.stat().st_size for trace in Path(folder).glob("*.bin"))
        report = harness.report(folder) if size and with_report else {}
    return Sample(done.stdout, wall_s, cpu_s, switches, size, report)


def interleaved(command, environments, rounds, with_report=False):
    """{name: samples}. Each round runs every environment, so that all see the same noise."""
    samples = {name: [] for name in environments}
    for _ in range(rounds):
        for name, env in environments.items():
            samples[name].append(sample(command, env, with_report))
    return samples


@dataclass
class Usage:
    seconds: float
    cpu_s: float
    peak_mb: float
    stdout: str


def report_usage(*arguments):
    """One run of clprof-report. GNU time starts it, since a child of Python has Python's peak."""
    start = time.perf_counter()
    done = harness.execute(["/usr/bin/time", "-f", "%U %S %M", harness.REPORT, *arguments])
    seconds = time.perf_counter() - start
    user_s, system_s, kb = map(float, done.stderr.split()[-3:])
    return Usage(seconds, user_s + system_s, kb * 1024 / 1e6, done.stdout)


@contextlib.contextmanager
def neighbours(script):
    """Runs a bash script on every core meanwhile."""
    processes = [subprocess.Popen(["taskset", "-c", str(core), "bash", "-c", script])
                 for core in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def spread(values, digits=0):
    """The median, and the quartiles in brackets."""
    low, middle, high = statistics.quantiles(values, n=4, method="inclusive")
    return f"{middle:.{digits}f} ({low:.{digits}f}-{high:.{digits}f})"


class Targets:
    def __init__(self):
        self.missed = False

    def check(self, what, value, limit, digits=2, at_least=False):
        met = value >= limit if at_least else value <= limit
        self.missed |= not met
        print(f"{what}: {value:.{digits}f}; target at {'least' if at_least else 'most'} {limit:g}: "
              + ("met" if met else "MISSED"))
