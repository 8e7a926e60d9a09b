"""Runs programs with host samples, and sets those against what the programs timed themselves."""

import collections
import ctypes
import functools
import os
import platform
import struct

import harness

MODES = ["perf", "timer"]


@functools.cache
def allows_perf():
    """Whether a user may open the software clock. A child asks, since a refusal can kill."""
    def ask():
        software, task_clock, exclude_kernel, perf_event_open = 1, 1, 1 << 5, 298
        attributes = struct.pack("IIQ24xQ80x", software, 128, task_clock, exclude_kernel)
        return ctypes.CDLL(None).syscall(perf_event_open, attributes, 0, -1, -1, 0) >= 0

    with open("/proc/sys/kernel/perf_event_paranoid") as level:
        if int(level.read()) > 2:
            return False
    child = os.fork()
    if not child:
        os._exit(not ask())
    return os.waitpid(child, 0)[1] == 0


def works_here(mode):
    return platform.machine() == "x86_64" and (mode == "timer" or allows_perf())


def forbidding(call, how="refuse"):
    """A command prefix under which a system call fails, or with `kill` ends the caller."""
    return [harness.build("forbid.c", opencl=False), how, call]


def launcher(mode, *options):
    """A command prefix that samples without privilege, and by timers where they are needed."""
    container = forbidding("perf_event_open") if mode == "timer" else []
    return [*harness.as_a_user(), *container, harness.LAUNCHER, "--no-report", "--host-mode", mode,
            *options]


def timed(stdout):
    """{name: nanoseconds}, from a program's lines of the two."""
    times = collections.Counter()
    for line in stdout.splitlines():
        name, time_ns = line.split()
        times[name] += int(time_ns)
    return times


def functions(row):
    return [frame["function"] for frame in row["frames"]]


def rows_in(report, function):
    return [row for row in report["host"] if function in functions(row)]


def sampled(rows, *keys):
    return sum(row[key] for row in rows for key in keys or ("running_ns", "blocked_ns"))


def worst_error(report, truth):
    """The largest difference of a function's sampled time from its true one, as a share of all."""
    return max(abs(sampled(rows_in(report, name)) - time_ns)
               for name, time_ns in truth.items()) / sum(truth.values())
