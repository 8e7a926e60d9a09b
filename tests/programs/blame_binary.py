"""Launches a kernel of a program that is loaded as a binary, as a library's cache does."""

import pyopencl as cl

context = cl.create_some_context(interactive=False)
built = cl.Program(context, "kernel void cached() {}").build()
loaded = cl.Program(context, context.devices, built.binaries).build()
with cl.CommandQueue(context) as queue:
    loaded.cached(queue, (1,), None)
