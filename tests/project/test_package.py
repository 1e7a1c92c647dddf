import os
import shutil
import unittest

from testing.harness import BUILD, TOP, ProgramTest

NO_GATE_LIBRARIES = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Boost", "rapidcheck", "GTest", "MPFR")]


class Packages(ProgramTest):
    def build(self, source, folder, *options):
        self.call("cmake", "-S", source, "-B", folder, "-G", "Ninja", *options)
        self.call("cmake", "--build", folder, "--parallel", len(os.sched_getaffinity(0)))

    def test_an_installed_tree_builds_the_examples(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.here / "first")
        prefix = (self.here / "first").rename(self.here / "moved")
        self.build(prefix / "share/ulpgate/examples", "examples", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.call(prefix / "bin/ulpgate", "verify", "--effort", "quick", "--plugin", "examples/stout_exp.so")
        self.assertIn("x < 0.02", self.call("examples/sinc/sinc_gate", "verify", "--effort", "quick", status=1))
        self.assertEqual(list(prefix.rglob("*pll*.so")), [])

    def test_highway_comes_from_hwy_dir(self):
        self.write("hwy-config.cmake", """
            add_library(hwy::hwy INTERFACE IMPORTED)
            set_target_properties(hwy::hwy PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_CURRENT_LIST_DIR})""")
        (self.here / "hwy").mkdir()
        self.write("hwy/detect_targets.h", "#define HWY_AVX10_2 (1LL << 3)\n")
        self.call("cmake", "-S", TOP, "-B", "kernels", "-G", "Ninja", f"-Dhwy_DIR={self.here}", "-DULPGATE_GATE=OFF", "-DULPGATE_CUDA=OFF", "-DULPGATE_TESTS=OFF")
        self.assertTrue("HWY_DISABLED_TARGETS=\"(0|HWY_AVX10_2)" in (self.here / "kernels/build.ninja").read_text())

    def test_a_cpack_archive_serves_the_kernels_without_the_gates_libraries(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.here / "packed")
        shutil.unpack_archive(next((self.here / "packed").glob("*.tar.gz")), self.here / "unpacked")
        (prefix,) = (self.here / "unpacked").iterdir()
        self.assertIn("stout.exp", self.call(prefix / "bin/ulpgate", "list"))
        self.build(prefix / "share/ulpgate/examples/kernels_only", "kernels", f"-DCMAKE_PREFIX_PATH={prefix}", *NO_GATE_LIBRARIES)
        self.assertIn("0.540302305868140", self.call("kernels/kernels_only"))

    @unittest.skipUnless((TOP / ".git").exists(), "not a git checkout")
    def test_fetch_content(self):
        """Only the kernels, to keep it short, unless ULPGATE_DEEP_TESTS is set."""
        deep = "ULPGATE_DEEP_TESTS" in os.environ
        commit = self.call("git", "-C", TOP, "rev-parse", "HEAD").strip()
        self.write("CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.25)
            project(user C CXX)
            include(FetchContent)
            FetchContent_Declare(ulpgate GIT_REPOSITORY {TOP.as_uri()} GIT_TAG {commit})
            FetchContent_MakeAvailable(ulpgate)
            add_subdirectory(${{ulpgate_SOURCE_DIR}}/examples{"" if deep else "/kernels_only"} examples)""")
        self.build(".", "fetched", *([] if deep else ["-DULPGATE_GATE=OFF", "-DULPGATE_CUDA=OFF", *NO_GATE_LIBRARIES]))
        self.assertIn("0.540302305868140", self.call("fetched/examples/kernels_only" + "/kernels_only" * deep))
        if deep:
            self.assertIn("x < 0.02", self.call("fetched/examples/sinc/sinc_gate", "verify", "--effort", "quick", status=1))


unittest.main()
