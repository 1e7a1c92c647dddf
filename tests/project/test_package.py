"""Other projects build against ulpgate: installed, from an archive, and through FetchContent."""

import os
import re
import shutil
from pathlib import Path

import pytest

from program import BUILD, TOP, ULPGATE, call, write

pytestmark = pytest.mark.usefixtures("compiler_cache")

# The headers that the manual names, each with its target.
PUBLIC_HEADERS = {
    "gate.hpp": "gate",
    "gtest.hpp": "gate",
    "main.hpp": "main",
    "kernels.hpp": "kernels",
    "properties/common/cuda_device.hpp": "families",
    "properties/common/families.hpp": "families",
}
NO_GATE_LIBRARIES = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Boost", "rapidcheck", "GTest", "MPFR")]


def build(source, folder, *options):
    call("cmake", "-S", source, "-B", folder, "-G", "Ninja", *options)
    call("cmake", "--build", folder, "--parallel", len(os.sched_getaffinity(0)))


def test_an_installed_tree_builds_the_examples():
    call("cmake", "--install", BUILD, "--prefix", "first")
    prefix = Path("first").rename("moved").absolute()
    build(prefix / "share/ulpgate/examples", "examples", f"-DCMAKE_PREFIX_PATH={prefix}")
    call(prefix / "bin/ulpgate", "verify", "--effort", "quick", "--plugin", "examples/stout_exp.so")
    assert "x < 0.02" in call("examples/sinc/sinc_gate", "verify", "--effort", "quick", status=1)
    assert list(prefix.rglob("*pll*.so")) == []


def test_each_public_header_compiles_alone_and_no_other_is_installed():
    prefix = Path("prefix").absolute()
    call("cmake", "--install", BUILD, "--prefix", prefix)
    lines = ["cmake_minimum_required(VERSION 3.25)", "project(user C CXX)", "find_package(ulpgate REQUIRED)"]
    for number, (header, target) in enumerate(PUBLIC_HEADERS.items()):
        write(f"user{number}.cpp", f"#include <ulpgate/{header}>\n")
        lines.append(f"add_library(user{number} OBJECT user{number}.cpp)")
        lines.append(f"target_link_libraries(user{number} PRIVATE ulpgate::{target})")
    write("CMakeLists.txt", "\n".join(lines))
    build(".", "users", f"-DCMAKE_PREFIX_PATH={prefix}")
    included = set(re.findall(r"prefix/include/(\S+)", call("ninja", "-C", "users", "-t", "deps")))
    includes = prefix / "include"
    assert {str(file.relative_to(includes)) for file in includes.rglob("*") if file.is_file()} == included


def test_the_python_module_holds_no_family():
    def families_in(binary):
        return set(re.findall(r"ulpgate::(clover|edges|phylo|stout)::", call("nm", "--demangle", binary)))

    assert len(families_in(ULPGATE)) == 4
    assert not families_in(BUILD / "lib/libulpgate_python.so")


def test_highway_comes_from_hwy_dir():
    write(
        "hwy-config.cmake",
        """
            add_library(hwy::hwy INTERFACE IMPORTED)
            set_target_properties(hwy::hwy PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_CURRENT_LIST_DIR})""",
    )
    Path("hwy").mkdir()
    write("hwy/detect_targets.h", "#define HWY_AVX10_2 (1LL << 3)\n")
    call(
        "cmake",
        "-S",
        TOP,
        *"-B kernels -G Ninja".split(),
        f"-Dhwy_DIR={Path.cwd()}",
        *"-DULPGATE_GATE=OFF -DULPGATE_CUDA=OFF -DULPGATE_TESTS=OFF".split(),
    )
    assert 'HWY_DISABLED_TARGETS="(0|HWY_AVX10_2)' in Path("kernels/build.ninja").read_text()


def test_a_cpack_archive_serves_the_kernels_without_the_gates_libraries():
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path("packed").absolute())
    shutil.unpack_archive(next(Path("packed").glob("*.tar.gz")), Path("unpacked"))
    (prefix,) = Path("unpacked").absolute().iterdir()
    assert "stout.exp" in call(prefix / "bin/ulpgate", "list")
    build(
        prefix / "share/ulpgate/examples/kernels_only", "kernels", f"-DCMAKE_PREFIX_PATH={prefix}", *NO_GATE_LIBRARIES
    )
    assert "0.540302305868140" in call("kernels/kernels_only")


@pytest.mark.skipif(not (TOP / ".git").exists(), reason="not a git checkout")
def test_fetch_content():
    """Only the kernels, to keep it short, unless ULPGATE_DEEP_TESTS is set."""
    deep = "ULPGATE_DEEP_TESTS" in os.environ
    commit = call("git", "-C", TOP, "rev-parse", "HEAD").strip()
    write(
        "CMakeLists.txt",
        f"""
            cmake_minimum_required(VERSION 3.25)
            project(user C CXX)
            include(FetchContent)
            FetchContent_Declare(ulpgate GIT_REPOSITORY {TOP.as_uri()} GIT_TAG {commit})
            FetchContent_MakeAvailable(ulpgate)
            add_subdirectory(${{ulpgate_SOURCE_DIR}}/examples{"" if deep else "/kernels_only"} examples)""",
    )
    build(".", "fetched", *([] if deep else ["-DULPGATE_GATE=OFF", "-DULPGATE_CUDA=OFF", *NO_GATE_LIBRARIES]))
    assert "0.540302305868140" in call("fetched/examples/kernels_only" + "/kernels_only" * deep)
    if deep:
        assert "x < 0.02" in call("fetched/examples/sinc/sinc_gate", "verify", "--effort", "quick", status=1)
