"""Regions and buffer names for the clprof profiler. Without the tracer they do nothing.

    with clprof.region("halo"):
        ...

    @clprof.region("step")
    def step():
        ...

    field = clprof.name_buffer(cl.Buffer(context, flags, size), "field")

    clprof.charge_event("transport", kernel(queue, shape, None, field))  # also without the tracer
    clprof.report_events()

This file needs only the standard library, and may be copied into a project.
"""

from __future__ import annotations

import ctypes
import functools
import inspect
import os
import sys
import types
from typing import Any, Callable, Generator, NamedTuple, TypeVar, cast

__all__ = ["Events", "charge_event", "name_buffer", "query_events", "region", "report_events",
           "reset_events"]

_Buffer = TypeVar("_Buffer")
_Event = TypeVar("_Event")
_Function = TypeVar("_Function", bound=Callable[..., Any])


def _find_tracer() -> ctypes.PyDLL | None:
    # As a layer the tracer arrives with the first OpenCL call, too late for the first regions.
    layers = os.environ.get("OPENCL_LAYERS", "").split(":")
    ours = [path for path in layers if os.path.basename(path).startswith("libclprof.so")]
    for path in [None, *ours]:
        try:
            # PyDLL keeps the GIL, so a region never makes threads switch.
            library = ctypes.PyDLL(path)
            for function in library.clprof_begin, library.clprof_end:
                function.argtypes, function.restype = [ctypes.c_char_p], None
            library.clprof_name_buffer.argtypes = [ctypes.c_void_p, ctypes.c_char_p]
            library.clprof_name_buffer.restype = None
        except (OSError, AttributeError, TypeError):  # TypeError: Windows has no PyDLL(None)
            continue
        return library
    return None


_tracer = _find_tracer()


def _encode(name: str) -> bytes:
    if not isinstance(name, str):
        raise TypeError(f"clprof: a name must be a str, not {type(name).__name__}")
    return name.replace("\0", "\\0").encode("utf-8", "backslashreplace")


class region:
    """A named part of the run, as a context manager or a decorator.

    Regions nest on each thread, and commands are charged to the one that enqueues them. One object
    may be used again, recursively and on several threads.
    """

    __slots__ = ("_name", "_tracer")

    def __init__(self, name: str) -> None:
        self._name = _encode(name)
        self._tracer = _tracer  # the module's globals may be cleared before a late __del__ runs

    def __enter__(self) -> None:
        if self._tracer is not None:
            self._tracer.clprof_begin(self._name)

    def __exit__(self, *exception: object) -> None:
        if self._tracer is not None:
            self._tracer.clprof_end(self._name)

    def __call__(self, function: _Function) -> _Function:
        """A generator or a coroutine is in the region while it runs, not while it is suspended."""
        # Refused with or without the tracer, which must never be what breaks a script.
        if inspect.isasyncgenfunction(function):
            raise TypeError("clprof: a region cannot decorate an asynchronous generator")
        if isinstance(function, (type, staticmethod, classmethod)):
            raise TypeError("clprof: a region decorates a function; put it directly above the def")
        if self._tracer is None:
            return function
        return cast(_Function, functools.wraps(function)(_wrap(self, function)))


# The tracer leaves functions whose names end in _in_clprof_region out of its stacks.
def _wrap(where: region, function: Callable[..., Any]) -> Callable[..., Any]:
    def call_in_clprof_region(*args: Any, **kwargs: Any) -> Any:
        with where:
            return function(*args, **kwargs)

    def iterate_in_clprof_region(*args: Any, **kwargs: Any) -> Any:
        return (yield from _resume_in_clprof_region(where, function(*args, **kwargs)))

    async def await_in_clprof_region(*args: Any, **kwargs: Any) -> Any:
        return await cast(Any, _resume_in_clprof_region(where, function(*args, **kwargs)))

    if inspect.iscoroutinefunction(function):
        return await_in_clprof_region
    if not inspect.isgeneratorfunction(function):
        return call_in_clprof_region
    flags = getattr(getattr(function, "__code__", None), "co_flags", 0)
    if flags & inspect.CO_ITERABLE_COROUTINE:
        return types.coroutine(iterate_in_clprof_region)
    return iterate_in_clprof_region


@types.coroutine
def _resume_in_clprof_region(where: region, steps: Any) -> Generator[Any, Any, Any]:
    resume = steps.send
    # Values pass through a list, so that this frame keeps no buffer alive while it is suspended.
    passing: list[Any] = [None]
    while True:
        try:
            with where:
                passing.append(resume(passing.pop()))
        except StopIteration as stop:
            return stop.value
        try:
            passing.append((yield passing.pop()))
            resume = steps.send
        except BaseException as error:
            passing.append(error)
            resume = steps.throw


def name_buffer(buffer: _Buffer, name: str) -> _Buffer:
    """Names a buffer in reports, and returns it.

    Takes a PyOpenCL buffer, image, array or SVM object, or a cl_mem or SVM address as an int.
    """
    encoded = _encode(name)
    memory = getattr(buffer, "base_data", buffer)
    if memory is None:  # an empty array
        return buffer
    address = getattr(memory, "int_ptr", getattr(memory, "svm_ptr", memory))
    if not isinstance(address, int):
        raise TypeError(f"clprof: {type(buffer).__name__} is not an OpenCL buffer")
    if _tracer is not None:
        _tracer.clprof_name_buffer(address, encoded)
    return buffer


class Events(NamedTuple):
    """The device time that was charged to a name, as in struct clprof_events."""

    finished: int
    total_ns: int
    min_ns: int
    max_ns: int
    pending: int
    failed: int


@functools.lru_cache(maxsize=None)
def _timers() -> ctypes.CDLL:
    """These calls release the GIL: they may wait for a driver that is calling back into Python."""
    if _tracer is not None:
        return ctypes.CDLL(None, handle=_tracer._handle)
    name = "libclprof-timers.so"
    installed = os.path.join(os.path.dirname(os.path.realpath(__file__)), "..", "..", name)
    return ctypes.CDLL(installed if os.path.exists(installed) else name)


def _check(status: int) -> None:
    if status < 0:
        raise OSError(-status, f"clprof: {os.strerror(-status)}")


def charge_event(name: str, event: _Event) -> _Event:
    """Adds the device time of a PyOpenCL event to a name once it has finished, and returns it."""
    address = getattr(event, "int_ptr", None)
    if not isinstance(address, int) or not hasattr(event, "command_execution_status"):
        raise TypeError(f"clprof: {type(event).__name__} is not an OpenCL event")
    _check(_timers().clprof_charge_event(_encode(name), ctypes.c_void_p(address)))
    return event


def query_events(name: str) -> Events:
    """The figures so far, all zero for a name without events. Never waits."""
    figures = (ctypes.c_uint64 * len(Events._fields))()
    _timers().clprof_query_events(_encode(name), figures, ctypes.c_size_t(ctypes.sizeof(figures)))
    return Events(*figures)


def report_events() -> None:
    """Waits for the pending events, and prints every name on the process's standard output."""
    if sys.stdout:
        sys.stdout.flush()
    _check(_timers().clprof_report_events(None))


def reset_events() -> None:
    """Drops all figures, and the events that are pending."""
    _timers().clprof_reset_events()
