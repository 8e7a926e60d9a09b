"""Statistics of one batch on the host, after each step on the device."""

import numpy
import pyopencl
import pyopencl.array
import pyopencl.clmath

queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
field = pyopencl.array.zeros(queue, 1 << 14, numpy.float32)
batch = numpy.random.default_rng(1).random(2000)


def settle():
    queue.finish()


for _ in range(3000):
    field = pyopencl.clmath.sin(field)
    settle()
    numpy.sort(batch)
print(field.get().sum())
