"""Launches from every kind of frame, and prints the stacks as the interpreter itself sees them."""

import asyncio
import collections
import ctypes
import functools
import json
import marshal
import sys
import threading

import pyopencl as cl

from python_setup import queue, tick

opencl = ctypes.CDLL("libOpenCL.so.1")
seen = []


def note():
    stack, frame = [], sys._getframe(1)
    while frame:
        code = frame.f_code
        stack.append((getattr(code, "co_qualname", code.co_name), code.co_filename, frame.f_lineno))
        frame = frame.f_back
    seen.append(tuple(reversed(stack)))


def with_gil():
    return note() or cl.enqueue_nd_range_kernel(queue, tick, (1,), None)


def without_gil():
    handles = ctypes.c_void_p(queue.int_ptr), ctypes.c_void_p(tick.int_ptr)
    size = ctypes.byref(ctypes.c_size_t(1))
    note() or opencl.clEnqueueNDRangeKernel(*handles, 1, None, size, None, 0, None, None)


def generators(launch):
    def inner():
        try:
            yield launch()
            yield launch()
        finally:
            launch()

    def outer():
        yield from inner()

    async def task():
        await asyncio.sleep(0)
        launch()

    list(outer())
    next(outer())
    [launch() for _ in range(3)]
    sum(1 for _ in range(2) if launch())
    asyncio.run(task())


def objects(launch):
    class Field:
        def __init__(self):
            launch()

        def __del__(self):
            launch()

    def dies_with_its_frame():
        field = Field()
        return field is None

    for _ in range(100):  # enough for the interpreter to specialize the calls
        dies_with_its_frame()
    sorted(
        [1, 2],
        key=functools.partial(
            lambda _: launch() is None,
        ),
    )


def traced(launch):
    def hook(frame, event, argument):
        return hook

    sys.settrace(hook)
    launch()
    sys.settrace(None)


def odd_code(launch):
    class Text(str):
        pass

    for name, file in [("größe", "/é.py"), ("步", "/目录/a.py"), ("𠀀", Text("/🙂.py"))]:
        code = compile(f"def {name}(): launch()\n{name}()", str(file), "exec")
        exec(code.replace(co_filename=file), {"launch": launch})
    text = "x = (1,\n" + "\n" * 300 + "launch())\n" + "x = [x, 1][1]\n" * 1500 + "launch()"
    long = compile(text, "/long.py", "exec")
    for code in long, marshal.loads(marshal.dumps(long)):
        for _ in range(2):
            exec(code, {"launch": launch})


def reused_code(launch):
    """Each code object dies before the next is made, and differs from it in only one respect."""
    places = set()
    for n in range(120):
        name, file, first, gap = (n + 3) // 4, (n + 2) // 4, (n + 1) // 4, n // 4
        text = "\n" * first + f"def f{name:03}():" + "\n" * (gap + 1) + " launch()"
        code = compile(text, f"/made{file:03}.py", "exec").co_consts[0]
        if n >= 60:  # as from a .pyc file, where the line table has no hash
            code = marshal.loads(marshal.dumps(code))
        places.add(id(code))
        type(note)(code, {"launch": launch})()
        del code
    assert len(places) < 60, "addresses were hardly reused, so this shows nothing"


def everything():
    for scenario in generators, objects, traced, odd_code, reused_code:
        for launch in with_gil, without_gil:
            scenario(launch)


def threads():
    def work(depth):
        if depth:
            return work(depth - 1)
        for _ in range(200):
            with_gil()
            without_gil()

    workers = [threading.Thread(target=work, args=(n,)) for n in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    last = threading.Thread(target=everything)
    last.start()
    last.join()


def driver_callback():
    done = threading.Event()

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
    def completed(event, status, data):
        if threading.get_ident() != threading.main_thread().ident:
            with_gil()
            without_gil()
            done.set()

    while not done.is_set():  # a command that has already finished calls back on this thread
        event = with_gil()
        opencl.clSetEventCallback(ctypes.c_void_p(event.int_ptr), 0, completed, None)
        queue.flush()
        done.wait(1)
    return completed


everything()
threads()
callback = driver_callback()
queue.finish()
print(json.dumps(list(collections.Counter(seen).items())))
