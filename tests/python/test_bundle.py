"""What may go into a wheel, and the licences that go with it. No test here packs a whole one."""

import ctypes
import signal
import subprocess
import sys
from pathlib import Path

import pytest

# At the end, so that the installed ulpgate is still the one that is imported.
sys.path.append(str(Path(__file__).parents[2] / "python"))

from bundle.licences import write_licences
from bundle.packages import Package, owners_of
from bundle.tools import Refusal, compiled_into, loaded_by, require_loadable
from bundle.without_ntl import write_stand_in


def written(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return Path(name).resolve()


def package(name):
    return Package(name, "7.1", f"the home of {name}", (written(f"{name}/copyright", f"terms of {name}"),))


def shared_library(name, source, *options):
    subprocess.run(["cc", "-shared", "-fPIC", written("source.c", source), "-o", name, *options], check=True)
    return Path(name).resolve()


@pytest.mark.parametrize(
    ("file", "name", "cause"),
    [
        ("libgf2x.so.3", "gf2x", "is under the GPL"),
        ("libgomp.so.1", "gcc-12", "is under the GPL"),
        ("libgomp.so.1", "libgomp", "is under the GPL"),
        ("pll.h", "libpll", "is under the GPL"),
        ("libnew.so.1", "new", "is not known"),
        ("new.hpp", "new", "is not known"),
        ("libfmtx.so.1", "fmtx", "is not known"),
        ("libgmp.a", "gmp", "linked statically"),
    ],
)
def test_a_library_that_may_not_ship_stops_the_wheel(file, name, cause):
    bundled, compiled_in = {Path("libsleef.so.3"): package("sleef")}, {}
    (bundled if ".so" in file else compiled_in)[Path(file)] = package(name)
    with pytest.raises(Refusal, match=f"{file}.*{cause}"):
        write_licences(Path("licenses"), bundled, compiled_in)
    assert not Path("licenses").exists()


def test_a_known_library_still_needs_its_text():
    with pytest.raises(Refusal, match="without the text"):
        write_licences(Path("licenses"), {Path("libsleef.so.3"): Package("sleef", "3", "", ())}, {})


def test_each_library_gets_its_texts_and_its_source():
    for name in ("LGPL-2.1", "LGPL-3", "GPL-3"):
        written(f"common/{name}", name)
    mpfr = Package("mpfr4", "4.2", "the home of MPFR", package("mpfr4").texts, Path("common"))
    headers = {Path("mpfr.h"): mpfr, Path("CLI.hpp"): package("cli11"), Path("vector"): package("gcc-12")}
    assert write_licences(Path("licenses"), {Path("libmpfr.so.6"): mpfr}, headers) == {
        "LGPL-3.0-or-later",
        "BSD-3-Clause",
    }
    assert {file.name for file in Path("licenses/MPFR").iterdir()} == {"copyright", "LGPL-2.1", "LGPL-3", "GPL-3"}
    assert Path("licenses/CLI11/copyright").read_text() == "terms of cli11"
    notice = Path("licenses/NOTICE").read_text()
    assert "MPFR 4.2\n" in notice and "libmpfr.so.6" in notice and "the home of MPFR" in notice
    assert "GCC" not in notice


def test_a_file_is_traced_to_its_package_or_refused():
    user = shared_library("libuser.so", "", "-Wl,--no-as-needed", "-lmpfr")
    (mpfr,) = (file for name, file in loaded_by(user).items() if name.startswith("libmpfr"))
    stray = written("stray/stray.h", "")
    (owner,) = owners_of([mpfr, stray], ours=[stray.parent]).values()
    assert owner.name.startswith("mpfr")
    assert any("Lesser General Public" in text.read_text() for text in owner.texts)
    with pytest.raises(Refusal, match=r"stray\.h belongs to no"):
        owners_of([mpfr, stray], ours=[])


def test_only_what_is_linked_counts_as_compiled_in(tmp_path):
    for name in ("program", "part", "peer"):
        written(f"{name}.h", "")
        written(
            f"{name}.c", f'#include "{name}.h"\nint {"main" if name == "program" else name}(void) {{ return 0; }}\n'
        )
    archive = written("other/libother.a", "!<arch>\n")
    written(
        "build.ninja",
        "rule cc\n command = cc -MD -MF $out.d -c $in -o $out\n depfile = $out.d\n deps = gcc\n"
        "rule ar\n command = ar qc $out $in\nrule link\n command = cc $in -o $out\n"
        "build program.o: cc program.c\nbuild part.o: cc part.c\nbuild peer.o: cc peer.c\n"
        f"build libpart.a: ar part.o\nbuild program: link program.o libpart.a {archive} || peer.o\n",
    )
    with pytest.raises(Refusal, match="does not record"):
        compiled_into(tmp_path, "program")
    subprocess.run(["ninja"], check=True)
    names = {file.name for file in compiled_into(tmp_path, "program")}
    assert names >= {"program.h", "part.h", "libother.a"}
    assert "peer.h" not in names


def test_a_stand_in_lets_a_library_load_and_answers_no_call():
    real = shared_library("libreal.so", "_Thread_local int state; int table; int convert(void) { return 1; }")
    source = "extern _Thread_local int state; int convert(void); int other(void) { return convert() + state; }"
    user = shared_library(
        "libuser.so", source + "int own(void) { return 7; }", "-L.", "-lreal", "-Wl,-z,now,-rpath,$ORIGIN"
    )
    reader = shared_library("libreader.so", "extern int table; int peek(void) { return table; }")
    with pytest.raises(Refusal, match="reads the data table"):
        write_stand_in(reader, real, Path("stand_in.so"))
    write_stand_in(user, real, Path("stand_in.so"))
    real.unlink()
    with pytest.raises(Refusal, match=r"libreal\.so => not found"):
        require_loadable(user)
    Path("stand_in.so").rename(real)
    require_loadable(user)
    assert ctypes.CDLL(str(user)).own() == 7
    call = subprocess.run([sys.executable, "-c", f"import ctypes; ctypes.CDLL('{user}').other()"], capture_output=True)
    assert call.returncode == -signal.SIGABRT
    assert b"convert is not in the wheel" in call.stderr


def test_this_build_records_the_sources_of_what_the_wheel_holds():
    build = Path(sys.prefix).parent
    for target in ("bin/ulpgate", "lib/libulpgate_python.so"):
        assert "guards.cpp" in {file.name for file in compiled_into(build, target)}
