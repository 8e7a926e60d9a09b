"""Python lines of known length, for host samples. Prints each function's name and nanoseconds."""

import importlib
import time

import numpy

values = numpy.random.default_rng(0).random(500_000)


def count():
    sum(i * i for i in range(100_000))  # @count


def order():
    numpy.sort(values)  # @order


def doze():
    time.sleep(0.05)  # @doze


def run_each():
    for function in count, order, doze:
        start_ns = time.monotonic_ns()
        while time.monotonic_ns() < start_ns + 150_000_000:
            function()
        print(function.__name__, time.monotonic_ns() - start_ns)


run_each()
importlib.import_module("python_setup")  # makes the first traced call
run_each()
