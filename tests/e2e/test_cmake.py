"""CMake projects that find the timers with find_package(clprof)."""

import pytest

from harness import PROGRAMS, ROOT, execute, make, need_command

VERSION = (ROOT / "VERSION").read_text().strip()
NEXT = f"{int(VERSION.split('.')[0]) + 1}.0"


def install(folder, *arguments):
    make("install", f"DESTDIR={folder}", "PREFIX=/first", *arguments)
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory.mktemp("cmake"))


def configure(folder, prefix, languages, *lines, status=0):
    lines = ["cmake_minimum_required(VERSION 3.19)", f"project(user {languages})", *lines]
    (folder / "CMakeLists.txt").write_text("\n".join(lines))
    return execute([need_command("cmake"), "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}"], folder,
                   status=status)


def test_programs_in_c_and_fortran_build_and_run(tmp_path, prefix):
    need_command("gfortran")
    (tmp_path / "both.c").write_text("""
        #include <clprof.h>
        #include <gptl.h>
        int main(void) {
            if (GPTLinitialize() || GPTLstart("by_gptl")) return 1;
            clprof_begin("by_clprof");
            clprof_end("by_clprof");
            return GPTLstop("by_gptl") || clprof_report(stdout);
        }""")
    configure(tmp_path, prefix, "C Fortran",
              f"find_package(clprof {VERSION} REQUIRED)",
              "find_package(clprof REQUIRED COMPONENTS fortran)",
              "add_executable(both both.c)",
              "target_link_libraries(both clprof::timers)",
              f'add_executable(climate "{ROOT}/examples/climate.f90")',
              "target_link_libraries(climate clprof::fortran)",
              f'add_executable(includes "{PROGRAMS}/timers/gptl_calls.F90")',
              "target_link_libraries(includes clprof::fortran)")
    execute(["cmake", "--build", "out"], tmp_path)
    shown = execute([tmp_path / "out/both"]).stdout
    assert "by_gptl" in shown and "by_clprof" in shown
    assert "ocean" in execute([tmp_path / "out/climate"], tmp_path).stdout
    assert f"{prefix}/lib/libclprof-timers.so" in execute(["ldd", tmp_path / "out/both"]).stdout


@pytest.mark.parametrize("wanted, found", [
    ("0.0.1", True), (f"{VERSION} EXACT", True), (f"0.0.1...{VERSION}", True), (NEXT, False),
    ("0.0.1 EXACT", False), (f"0.0.1...<{VERSION}", False), ("0.0.1...0.0.2", False)])
def test_versions(tmp_path, prefix, wanted, found):
    done = configure(tmp_path, prefix, "NONE", f"find_package(clprof {wanted} REQUIRED)",
                     status=0 if found else 1)
    assert found or f"version: {VERSION}" in done.stderr


def test_without_fortran_and_through_a_link_like_lib(tmp_path):
    prefix = install(tmp_path, "FC=")
    (tmp_path / "lib").symlink_to(prefix / "lib")
    done = configure(tmp_path, tmp_path, "NONE",
                     "find_package(clprof REQUIRED OPTIONAL_COMPONENTS fortran)",
                     "get_target_property(found clprof::timers INTERFACE_INCLUDE_DIRECTORIES)",
                     'message(STATUS "${found}")',
                     "find_package(clprof REQUIRED COMPONENTS fortran)", status=1)
    assert f"{prefix}/include;" in done.stdout
    assert "no component fortran" in " ".join(done.stderr.split())
