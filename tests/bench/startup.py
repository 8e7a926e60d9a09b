"""How much later a process starts under the tracer when it makes no traced call."""

import os
import statistics
import sys
import time

import harness
from _runs import Targets

ROUNDS = 500
TARGET_US = 1000


def start_us(env):
    begin = time.perf_counter_ns()
    os.waitpid(os.posix_spawn("/bin/true", ["true"], env), 0)
    return (time.perf_counter_ns() - begin) / 1000


def main():
    environments = [harness.environment(via) for via in ("bare", "preload")]
    rounds = [[start_us(env) for env in environments] for _ in range(ROUNDS)]
    bare, traced = map(statistics.median, zip(*rounds))
    print(f"/bin/true, median of {ROUNDS} runs each: {bare:.0f} us bare, {traced:.0f} us preloaded")
    targets = Targets()
    targets.check("us added", traced - bare, TARGET_US, 0)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
