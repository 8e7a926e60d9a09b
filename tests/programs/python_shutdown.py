"""Ends while daemon threads are calling OpenCL without the GIL, and launches as it ends."""

import atexit
import ctypes
import functools
import threading

import pyopencl as cl

from python_setup import queue, tick

launch = functools.partial(cl.enqueue_nd_range_kernel, queue, tick, (1,), None)
# PyOpenCL's own finish() aborts the process when shutdown ends a thread that is inside it.
finish = functools.partial(ctypes.CDLL("libOpenCL.so.1").clFinish, ctypes.c_void_p(queue.int_ptr))
running = threading.Semaphore(0)


def spin(finish, depth):
    if depth:
        return spin(finish, depth - 1)
    running.release()
    while True:
        finish()


class Last:
    def __del__(self, launch=launch, finish=queue.finish):
        launch()  # @last
        finish()


@atexit.register
def at_exit():
    launch()  # @at_exit


# No thread's frames may lead to this module's globals, or they would never be cleared.
alone = {"running": running}
alone["spin"] = type(spin)(spin.__code__, alone)
last = Last()
for _ in range(4):
    threading.Thread(target=alone["spin"], args=(finish, 40), daemon=True).start()
    running.acquire()
