"""Which libraries a wheel may hold, and the texts and the notice that go with them."""

import re
import shutil
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from bundle.packages import Package
from bundle.tools import Refusal


@dataclass(frozen=True)
class Library:
    title: str
    packages: str
    """A pattern for the names of its source package in Debian, and of its packages in conda-forge."""
    licence: str
    """In SPDX's notation. Where there is a choice, the one that we take."""
    is_toolchain: bool = False
    """Its licence lets any program hold its headers and start-up code with no notice, but not the library itself."""


# A package's own file also covers its tests and build scripts, which are often under the GPL. So the licence of
# the library itself is written here. Arb and FLINT 2 offer "LGPL 2.1 or later", which includes 3.
LIBRARIES = (
    Library("Arb", "flint-arb|arb", "LGPL-3.0-or-later"),
    Library("Boost", r"boost[0-9.]+|libboost-headers", "BSL-1.0"),
    Library("CLI11", "cli11", "BSD-3-Clause"),
    Library("CUDA runtime", r"(nvidia-)?cuda-(toolkit|cudart|crt|nvcc).*", "LicenseRef-NVIDIA-CUDA-EULA"),
    Library("Eigen", "eigen3?", "MPL-2.0"),
    Library("FLINT", "(lib)?flint", "LGPL-3.0-or-later"),
    Library("fmt", "fmt(lib)?", "MIT"),
    Library("GMP", "gmp", "LGPL-3.0-or-later"),
    Library("Google Benchmark", "benchmark", "Apache-2.0"),
    Library("Highway", "highway|libhwy", "Apache-2.0"),
    Library("libffi", "libffi", "MIT"),
    Library("LLVM OpenMP", r"llvm-toolchain-\d+|llvm-openmp", "Apache-2.0 WITH LLVM-exception"),
    Library("MPFR", "mpfr4?", "LGPL-3.0-or-later"),
    Library("nlohmann-json", "nlohmann[-_]json3?", "MIT"),
    Library("pugixml", "pugixml", "MIT"),
    Library("SLEEF", "sleef", "BSL-1.0"),
    Library("toml++", "tomlplusplus", "MIT"),
    Library("zlib", "(lib)?zlib", "Zlib"),
    Library("gf2x", "gf2x", "GPL-2.0-or-later"),
    Library("libpll", "libpll", "AGPL-3.0-or-later"),
    Library("GCC", r"gcc-\d+|g(cc|xx)_impl_.*|lib(gcc|gomp|stdcxx).*", "GPL-3.0-or-later WITH GCC-exception-3.1", True),
    Library("glibc", "glibc|sysroot_.*", "LGPL-2.1-or-later", True),
    Library("Linux", "linux|kernel-headers_.*", "GPL-2.0-only WITH Linux-syscall-note", True),
)

# Debian keeps one copy of these. The LGPL 3 is written as additions to the GPL 3, and asks for both texts.
SHARED_TEXTS = {
    "Apache-2.0": ("Apache-2.0",),
    "LGPL-3.0-or-later": ("LGPL-2.1", "LGPL-3", "GPL-3"),
    "MPL-2.0": ("MPL-2.0",),
}

INTRODUCTION = """\
ulpgate is under the MIT licence, in LICENSE. This wheel also holds the libraries below, each under its own licence.
None is under the GPL. Where the GPL's text is here, it is because the LGPL 3 is written as additions to it.

Each library under the LGPL is a file of its own in the folder ulpgate.libs. To use another build of one, put it there
under the same file name. You may also reverse-engineer ulpgate to debug such a change. The libraries' code is unchanged:
only the names and paths by which they find each other were rewritten when the wheel was packed.
"""


def _library_of(file: Path, package: Package, is_bundled: bool) -> Library:
    library = next((known for known in LIBRARIES if re.fullmatch(known.packages, package.name)), None)
    subject = f"{file}, of the package {package.name},"
    if library is None:
        raise Refusal(f"the licence of {subject} is not known; read it, and add a row to {__file__}")
    if library.is_toolchain and not is_bundled:
        return library
    if re.search(r"\bA?GPL", library.licence):
        raise Refusal(f"{subject} is under the GPL ({library.licence})")
    if "LGPL" in library.licence and file.suffix == ".a":
        raise Refusal(f"{subject} is linked statically, and the LGPL asks that users can replace it")
    if not package.texts:
        raise Refusal(f"{subject} came without the text of its licence")
    return library


def _copy_texts(library: Library, packages: set[Package], folder: Path) -> None:
    folder.mkdir(parents=True)
    copied = set()
    for package in sorted(packages, key=lambda package: package.texts):
        texts = list(package.texts)
        if package.shared_texts:
            texts += [package.shared_texts / name for name in SHARED_TEXTS.get(library.licence.split()[0], ())]
        for text in texts:
            if (content := text.read_bytes()) not in copied:
                copied.add(content)
                is_taken = (folder / text.name).exists()
                shutil.copyfile(text, folder / (f"{text.name}.{len(copied)}" if is_taken else text.name))


def write_licences(folder: Path, bundled: Mapping[Path, Package], compiled_in: Mapping[Path, Package]) -> set[str]:
    """Writes NOTICE and a folder of texts for each library, and returns their licences. Or refuses, and writes nothing."""
    used: dict[Library, dict[Path, Package]] = defaultdict(dict)
    for file, package in {**compiled_in, **bundled}.items():
        library = _library_of(file, package, file in bundled)
        if file in bundled or not library.is_toolchain:
            used[library][file] = package
    notice = INTRODUCTION
    for library in filter(used.__contains__, LIBRARIES):
        name, packages = library.title.replace(" ", "-"), set(used[library].values())
        _copy_texts(library, packages, folder / name)
        files = sorted(file.name for file in used[library] if file in bundled)
        notice += f"\n{library.title} {', '.join(sorted({package.version for package in packages}))}\n"
        notice += f"  Licence: {library.licence}, in {name}/\n"
        notice += f"  Held as: {', '.join(files) or 'code compiled into the engine'}\n"
        notice += "".join(f"  Source:  {source}\n" for source in sorted({package.source for package in packages}))
    (folder / "NOTICE").write_text(notice)
    return {library.licence for library in used}
