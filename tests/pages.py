"""Synthetic traces, and HTML pages made from traces."""

import json
import os
import re

import harness

SPANS = "#timeline .spans canvas"


def generate(source, *arguments):
    """Runs a program that writes a trace with tests/support/builder.h."""
    program = harness.build(harness.ROOT / source, f"-I{harness.ROOT}",
                            harness.ROOT / "tests/support/builder.c",
                            harness.BUILD / "obj/libformat.a", opencl=False)
    harness.execute([program, *arguments])
    return arguments[0]


def sample_trace(path, *words):
    return generate("tests/programs/html_traces.c", path, *words)


def long_trace(path, commands, batch=21, queues=1):
    """With a wait after each batch of commands. A time step has 21."""
    return generate("tests/bench/make_trace.c", path, commands, batch, queues)


def write_source(path, content):
    """Older than any run."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    os.utime(path, (0, 0))
    return path


def make_page(source, *options):
    page = source.with_name(f"{source.name}.html")
    harness.clprof_report("--format", "html", "-o", page, *options, source)
    return page


def page_data(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text("utf-8"))[1])


def column(browser, card, title):
    place = browser.texts(f"{card} th").index(title) + 1
    return browser.texts(f"{card} td:nth-child({place})")


def lane(browser, label, x):
    labels = browser.texts(".labels div")
    place = next(i for i, text in enumerate(labels) if label in text)
    return browser.point(SPANS, x=x, y=(place + 0.5) / len(labels))


def shown_range(browser):
    return browser.texts("#timeline output")[0]


def colour_at(browser, selector, x, y):
    return browser.evaluate(f"""(() => {{
        const canvas = document.querySelector({selector!r});
        return [...canvas.getContext("2d")
            .getImageData(canvas.width * {x}, canvas.height * {y}, 1, 1).data];
    }})()""")
