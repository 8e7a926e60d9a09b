"""The PyOpenCL set-up that the Python test programs share."""

import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
source = "kernel void tick(global int *x) { x[get_global_id(0)] += 1; }"
tick = cl.Program(context, source).build(cache_dir=False).tick
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096)
tick.set_args(buffer)
