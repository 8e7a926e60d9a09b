"""PyOpenCL's sum and max share a name and options; `spin` is edited by its argument."""

import sys

import numpy
import pyopencl
import pyopencl.array

SOURCE = """
kernel void spin(global uint *x) {
    uint v = x[get_global_id(0)];
    for (int i = 0; i < %s; i++) v = (v ^ v >> 3) * 7 + 1;
    x[get_global_id(0)] = v;
}
"""

context = pyopencl.create_some_context(interactive=False)
queue = pyopencl.CommandQueue(context)
values = pyopencl.array.to_device(queue, numpy.arange(1024, dtype=numpy.uint32))
spin = pyopencl.Program(context, SOURCE % sys.argv[1]).build().spin

for _ in range(10):
    spin(queue, values.shape, None, values.data)  # @spin
for _ in range(4):
    pyopencl.array.sum(values).get()
for _ in range(int(sys.argv[2])):
    pyopencl.array.max(values).get()  # @max
