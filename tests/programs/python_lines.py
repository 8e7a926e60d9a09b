"""An ordinary script: two functions launch one kernel, and a third copies and leaks."""

import ctypes

import numpy
import pyopencl as cl

from python_setup import buffer, context, queue, tick


def smooth():
    for _ in range(20):
        tick(queue, (16,), None, buffer)  # @smooth


def sharpen():
    for _ in range(40):
        tick(queue, (16,), None, buffer)  # @sharpen
    queue.finish()  # @wait


def save():
    cl.enqueue_copy(queue, numpy.empty(1024, numpy.int32), buffer)  # @copy
    leaked = cl.Buffer(context, cl.mem_flags.READ_WRITE, 12345)  # @leak
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(leaked))


smooth()  # @call_smooth
sharpen()  # @call_sharpen
save()
