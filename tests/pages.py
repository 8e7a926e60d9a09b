"""Synthetic traces, and HTML pages made from traces."""

import json
import re

import harness


def generate(source, *arguments):
    """Runs a program that writes a trace with tests/support/builder.h."""
    program = harness.build(harness.ROOT / source, f"-I{harness.ROOT}",
                            harness.ROOT / "tests/support/builder.c",
                            harness.BUILD / "obj/libformat.a", opencl=False)
    harness.execute([program, *arguments])
    return arguments[0]


def sample_trace(path, *words):
    return generate("tests/programs/html_traces.c", path, *words)


def long_trace(path, commands, batch=21):
    """With a wait after each batch of commands. A time step has 21."""
    return generate("tests/bench/make_trace.c", path, commands, batch)


def make_page(source, *options):
    page = source.with_name(f"{source.name}.html")
    harness.clprof_report("--format", "html", "-o", page, *options, source)
    return page


def page_data(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text("utf-8"))[1])
