"""perf_mod's namelists, as people write them."""

import re

import pytest

from timed import script

CLEAN = "&prof_inparm\n profile_barrier = .true.\n profile_depth_limit = 12\n/\n"


def read(folder, content, status=0):
    (folder / "nl").write_bytes(content if isinstance(content, bytes) else content.encode())
    return script(folder, "init|nl finalize", status=status)


def values(done):
    return dict(re.findall(r"profile_(\w+)= *(\S+)", done.stdout))


@pytest.mark.parametrize("content", [
    CLEAN,
    CLEAN.upper(),
    CLEAN.rstrip(),
    CLEAN.replace("\n", "\r\n"),
    CLEAN.replace("\n", "\r"),
    CLEAN.replace(" ", "\t"),
    "\ufeff" + CLEAN,
    "  &Prof_Inparm profile_barrier=T,profile_depth_limit=+12/",
    "$prof_inparm profile_barrier=.t., profile_depth_limit=12, $end",
    "&prof_inparm profile_barrier=true; profile_depth_limit=1*12 &END",
    "&prof_inparm ! I/O isn't timed\n profile_barrier =\n .TRUE. ! yes\n"
    "# profile_disable=T\n profile_depth_limit=3 profile_depth_limit=12!deep\n/ done",
    "&prof_inparm profile_disable=, profile_timer= profile_barrier=T profile_depth_limit=12 /",
    "! &prof_inparm profile_disable=T /\n" + CLEAN,
    "Today's run, for R&D\n&other path='/a/&prof_inparm b!' /\n&prof_inparm_old x=1 /" + CLEAN,
    "&papi_inparm\n/\n" + CLEAN + "&later text = \"it's\" /\n",
])
def test_spellings_of_one_namelist(tmp_path, content):
    done = read(tmp_path, content)
    assert done.stderr == ""
    assert values(done) == {**values(read(tmp_path, "")), "barrier": "T", "depth_limit": "12"}


def test_every_variable_and_its_default(tmp_path):
    usual = dict(disable="F", barrier="F", single_file="F", global_stats="T", depth_limit="99999",
                 detail_limit="1", outpe_num="1", outpe_stride="1", timer="4",
                 ovhd_measurement="F", add_detail="F", papi_enable="F")
    assert values(read(tmp_path, "&other /")) == usual
    other = {name: {"F": "T", "T": "F"}.get(value, "2") for name, value in usual.items()}
    body = ", ".join(f"profile_{name}={value}" for name, value in other.items())
    assert values(read(tmp_path, f"&prof_inparm {body} /")) == other


@pytest.mark.parametrize("content, message", [
    (CLEAN.replace(".true.", "yes"), "nl:2: profile_barrier must be .true. or .false.: yes"),
    (CLEAN.replace(".true.", "file"), "nl:2: profile_barrier must be"),
    (CLEAN.replace("12", "1.5"), "nl:3: profile_depth_limit must be a whole number: 1.5"),
    (CLEAN.replace("12", "99999999999"), "nl:3: profile_depth_limit must be a whole number"),
    (CLEAN.replace("12", "1,200"), "nl:3: &prof_inparm has no such variable: 200"),
    (CLEAN.replace("barrier", "barier"), "nl:2: &prof_inparm has no such variable: profile_barier"),
    (CLEAN.replace("= 12", "12"), "nl:3: profile_depth_limit needs an ="),
    (CLEAN.replace("/", ""), "&prof_inparm has no closing /"),
    (CLEAN.replace("/", "&next /"), "nl:4: &prof_inparm has no closing /"),
    ("&prof_inparm profile_papi_enable=T /\n&papi_inparm papi_ctr1_str='X /", "open quote"),
    (CLEAN.encode("utf-16"), "save it as UTF-8"),
])
def test_a_malformed_group_stops_the_run_and_names_the_cause(tmp_path, content, message):
    assert message in read(tmp_path, content, status=1).stderr


def test_a_repeated_group_is_pointed_out(tmp_path):
    done = read(tmp_path, CLEAN + CLEAN.replace("12", "3"))
    assert values(done)["depth_limit"] == "12" and "twice" in done.stderr
