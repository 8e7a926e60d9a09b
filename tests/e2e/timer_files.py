"""Reads GPTL's and Octopus's files as their users do."""

import json
import re

# ---- GPTL, by the rules of PACE's parser ----

TREE_COLUMNS = "on called recurse wall max min overhead".split()
STATS_COLUMNS = ("on processes threads count total max max_rank max_thread "
                 "min min_rank min_thread").split()


def blocks(text, markers, words, start, distance):
    lines = text.split("\n")
    header = next(n for n, line in enumerate(lines) if all(word in line for word in words))
    for marker in markers:
        assert sum(marker in line for line in lines[:header]) == 1, marker
    firsts = [n + distance for n, line in enumerate(lines) if line.startswith(start)]
    return [lines[first:lines.index("", first)] for first in firsts]


def row(line, columns):
    lead, name, rest = line.split('"', 2)
    assert json.loads(f'"{name}"') == name and name[0] not in " *"
    tokens = [token.strip("()") for token in rest.split(" ") if token.strip("()")]
    assert len(tokens) == len(columns), line
    values = [{"-": 0, "y": 1}[token] if token in "-y" else float(token) for token in tokens]
    return lead, name, dict(zip(columns, values))


def trees(text):
    """For each thread, its rows by path, as in "ocean/halo"."""
    words = ["On", "Called", "Recurse", "Wallclock", "max", "min", "UTR Overhead"]
    threads = []
    for block in blocks(text, ["Stats for thread"], words, "Stats for thread", 2):
        rows, path = {}, []
        for lead, name, values in (row(line, TREE_COLUMNS) for line in block):
            assert re.fullmatch(r"[* ] (  )*", lead) and len(lead) // 2 <= len(path) + 1
            path[len(lead) // 2 - 1:] = [name]
            assert "/".join(path) not in rows
            rows["/".join(path)] = {**values, "starred": lead[0] == "*"}
        threads.append(rows)
    return threads


def stats(text):
    """The rows by name. CIME's patterns must find the same figures in each."""
    markers = ["GLOBAL STATISTICS", "'on' indicates whether the timer was active during output"]
    words = ["on", "process", "threads", "count", "walltotal", "wallmax", "wallmin"]
    block, = blocks(text, markers, words, "name", 1)
    rows = {}
    for lead, name, values in (row(line, STATS_COLUMNS) for line in block):
        assert lead == "" and name not in rows
        rows[name] = values
        start = rf'(?m)^\s*"{re.escape(name)}"\s+\S\s+'
        extreme = r"\s*(\d*\.\d+)\s*\(.*\)"
        times = re.search(start + r"\d+\s*\d+\s*\S+\s*\S+" + extreme + extreme, text)
        counts = re.search(start + r"(\d+)\s*\d+\s*(\S+)", text)
        assert [float(found) for found in times.groups() + counts.groups()] == [
            values[key] for key in ("max", "min", "processes", "count")]
    return rows


def further(text, title):
    """The numbers by name in one of the tables that follow GPTL's own."""
    header, *lines = text.split(title, 1)[1].split("\n\n")[0].strip("\n").split("\n")[1:]
    width = header.index("Timer")
    return {line[width:].strip(): [float(n) for n in re.findall(r"[\d.]+", line[:width])]
            for line in lines}


def pick(values, keys):
    return [values[key] for key in keys.split()]


# ---- Octopus ----

TIME_COLUMNS = ("calls total mean min mflops mbytes percent "
                "self self_mean self_mflops self_mbytes self_percent").split()


def octopus_time(text):
    rows = {}
    for line in text.splitlines()[4:]:
        if not line.startswith("//"):
            label, *tokens = line.rsplit(None, 13)
            assert tokens.pop(7) == "|"
            rows[label] = dict(zip(TIME_COLUMNS, map(float, tokens)))
    return rows


def octopus_tree(text):
    """(percent of the run, percent of the parent, seconds) by path."""
    rows, path = {}, []
    for line in text.splitlines()[1:]:
        if not line.startswith("//"):
            dashes, label, *numbers = re.fullmatch(
                r"(-*)\| (.*?) +([\d.]+)% +([\d.]+)% +([\d.]+)", line).groups()
            path[len(dashes):] = [label]
            rows["/".join(path)] = tuple(map(float, numbers))
    return rows
