"""Prints the CPU time of a launch, in ns, from ten different Python frames and from none."""

import ctypes
import json
import statistics
import sys
import threading
import time

import pyopencl as cl

from python_setup import queue, tick

FRAMES = 10
LAUNCHES = 20000


def pyopencl_storm():
    start = time.thread_time_ns()
    for _ in range(LAUNCHES // 100):
        for _ in range(100):
            cl.enqueue_nd_range_kernel(queue, tick, (1,), None)
        queue.finish()
    return (time.thread_time_ns() - start) / LAUNCHES


def nested(function, frames):
    for n in range(frames):
        names = {"inner": function}
        exec(compile(f"def level{n}(): return inner()", f"/project/module{n}.py", "exec"), names)
        function = names[f"level{n}"]
    return function


def on_thread(function):
    results = []
    thread = threading.Thread(target=lambda: results.append(function()))
    thread.start()
    thread.join()
    return results[0]


holding, releasing = ctypes.PyDLL(sys.argv[1]), ctypes.CDLL(sys.argv[1])
for function in holding.storm, releasing.storm, releasing.storm_without_python:
    function.restype = ctypes.c_double

# This module is one frame; a thread starts with four.
times = {"none": [], "ten": [], "thread": [], "pyopencl": []}
for _ in range(5):
    times["none"].append(releasing.storm_without_python())
    times["ten"].append(nested(holding.storm, FRAMES - 1)())
    times["thread"].append(on_thread(nested(releasing.storm, FRAMES - 4)))
    times["pyopencl"].append(nested(pyopencl_storm, FRAMES - 2)())
print(json.dumps({name: statistics.median(values) for name, values in times.items()}))
