"""Uses all of the clprof module. It must behave the same with and without the tracer."""

import asyncio
import contextlib
import inspect
import weakref

import clprof

with clprof.region("set-up"):
    import numpy
    import pyopencl as cl
    import pyopencl.array

    from python_setup import buffer, queue, tick


def launch():
    tick(queue, (1,), None, buffer)


@clprof.region("step")
def step(value, *, fail=False):
    """One step."""
    with clprof.region("größe"):
        launch()
        if fail:
            raise KeyError(value)
    return value


@clprof.region("produce")
def produce():
    launch()
    try:
        yield (yield numpy.zeros(1))
    except KeyError:
        launch()
    return "end"


@clprof.region("task")
async def task(value):
    launch()
    await asyncio.sleep(0)
    launch()
    return value


async def both():
    return await asyncio.gather(task(1), task(2))


def refused(action):
    with contextlib.suppress(TypeError):
        action()
        return False
    return True


async def stream():
    yield


assert [step(1), step(2)] == [1, 2]
assert (step.__name__, step.__doc__) == ("step", "One step.")
assert str(inspect.signature(step)) == "(value, *, fail=False)"
with contextlib.suppress(KeyError):
    step(3, fail=True)

assert inspect.isgeneratorfunction(produce) and inspect.iscoroutinefunction(task)
values = produce()
assert weakref.ref(next(values))() is None, "a yielded value is kept alive"
launch()  # outside every region
assert values.send("echo") == "echo"
try:
    values.throw(KeyError())
except StopIteration as stop:
    print(stop.value)
print(asyncio.run(both()))

assert refused(lambda: clprof.region(step))
assert refused(lambda: clprof.region("a")(stream))
assert refused(lambda: clprof.region("a")(staticmethod(launch)))
assert refused(lambda: clprof.name_buffer(numpy.zeros(1), "a"))

assert clprof.name_buffer(buffer, "pressure") is buffer
cl.enqueue_copy(queue, numpy.empty(1024, numpy.int32), buffer)
clprof.name_buffer(pyopencl.array.empty(queue, 0, numpy.int32), "nothing")
clprof.name_buffer(pyopencl.array.empty(queue, 100, numpy.int32), "velocity").get()
