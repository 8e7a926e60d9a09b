"""Bash completion, as installed, by pressing keys in a real shell."""

import os
import pty
import re
import select
import shlex
from pathlib import Path

import pytest

import harness
from harness import LAUNCHER, ROOT, clprof_report, execute, make, need

LIBRARY = Path("/usr/share/bash-completion/bash_completion")
SAMPLE = ROOT / "tests/data/version2.bin"
ODD_NAMES = ["two words.bin", "run$(touch ran).bin", "it's;`touch ran`&*.bin"]

# Control-T prints the line and empties it.
START_UP = rf"""
source {LIBRARY}
complete -W 'its-own-word' other
bind -x '"\C-t": printf "\n<<%s>>\n" "$READLINE_LINE"; READLINE_LINE='
"""


@pytest.fixture(scope="module")
def press(tmp_path_factory):
    """Types keys at a prompt, and gives the line that results."""
    need(LIBRARY.exists(), "bash-completion")
    prefix, folder = tmp_path_factory.mktemp("a prefix"), tmp_path_factory.mktemp("completion")
    make("install", f"PREFIX={prefix}")
    (prefix / "bashrc").write_text(START_UP)
    for name in [*ODD_NAMES, "folder/file", "followers"]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    terminal, other_end = pty.openpty()
    env = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": prefix, "TERM": "dumb",
           "XDG_DATA_DIRS": prefix / "share", "COLUMNS": "10000"}
    shell = harness.start(["bash", "--rcfile", prefix / "bashrc", "-i"], folder, env,
                          stdin=other_end, stdout=other_end, stderr=other_end)

    def read_until(pattern):
        shown = b""
        while not (found := re.search(pattern, shown)):
            assert select.select([terminal], [], [], harness.TIMEOUT_S)[0], shown
            shown += os.read(terminal, 4096)
        return found

    def type_keys(keys):
        os.write(terminal, f"{keys}\x14".encode())
        found = read_until(rb"\n<<(.*)>>\r\n[^\n]*[$#] ")
        assert b"bash:" not in found.string and not (folder / "ran").exists()
        return found[1].decode()

    read_until(rb"[$#] ")
    yield type_keys
    shell.kill()
    shell.wait()
    os.close(terminal)
    os.close(other_end)


def offers(press, line):
    return set(press(f"{line}\x1b*")[len(line.rstrip("-")):].split())  # Meta-* inserts them all


@pytest.mark.parametrize("typed, added", [
    ("clprof --stack", "-depth "), ("clprof --all --no-r", "eport "), ("clprof --thres", "hold "),
    ("clprof --host-mode t", "imer "), ("clprof --unwind=l", "ibunwind "),
    ("clprof --doc", "tor "), ("clprof --doctor --format j", "son "),
    ("clprof -o foll", "owers "), ("clprof --runs foll", ""),
    ("clprof clprof-rep", ""), ("clprof --all clprof-repl", "ay "), ("clprof ./fold", "er/"),
    ("clprof other i", "ts-own-word "), ("clprof other --stack", ""),
    ("clprof --capture-size 1G --all -- other i", "ts-own-word "),
    ("clprof --capture=k@2 -o a:b --against './a b' other i", "ts-own-word "),
    ("clprof-report co", "mpare "), ("clprof-report a co", ""), ("clprof-report --stri", ""),
    ("clprof-report compare --stri", "ct "), ("clprof-report compare -f h", "tml "),
    ("clprof-report compare a foll", "owers "), ("clprof-report --sysroot fol", "der/"),
    ("clprof-report --output=foll", "owers "), ("clprof-report --all foll", "owers "),
    ("clprof-report-mpi --table=call_", "tree "), ("clprof-replay --tu", "ne "),
    ("clprof-replay --source foll", "owers "), ("clprof-replay --output foll", "")])
def test_a_tab_completes(press, typed, added):
    assert press(f"{typed}\t") == typed + added


@pytest.mark.parametrize("command", ["clprof-report", "clprof-report -o", "clprof ./app"])
@pytest.mark.parametrize("name", ODD_NAMES)
def test_file_names_stay_text(press, command, name):
    line = press(f"{command} {name[:2]}\t").removeprefix(command)
    assert execute(["bash", "-c", f"printf '%s\\n' {line}"]).stdout == f"{name}\n"
    assert press(f"{command} {shlex.quote(name)} foll\t").endswith(" followers ")


@pytest.mark.parametrize("option", ["--format", "--table", "--sort", "--time"])
def test_the_values_are_those_that_the_report_takes(press, option):
    refusal = clprof_report(option, "wrong", SAMPLE, status=2).stderr
    listed = re.search("one of:? (.*)", refusal)[1]
    assert offers(press, f"clprof-report {option} ") == set(listed.split(", "))


def test_the_values_that_are_read_from_a_sentence(press):
    assert offers(press, "clprof --host-mode ") == {"perf", "timer"}
    assert offers(press, "clprof --device ") == {"0", "1"}
    assert offers(press, "clprof-replay -f ") == {"text", "json"}


def test_the_launcher_knows_each_option_that_is_offered(press):
    options = offers(press, "clprof --")
    assert {"--output", "--version", "--strict"} <= options
    for option in options:
        assert "unrecognized" not in execute([LAUNCHER, option], status=None).stderr
