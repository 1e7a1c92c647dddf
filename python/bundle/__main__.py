"""python -m bundle BUILD FOLDER: packs the engine that BUILD holds into a wheel in FOLDER, and compiles none of it."""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from bundle.licences import write_licences
from bundle.packages import owners_of
from bundle.tools import Refusal, compiled_into, loaded_by, output_of, require_loadable
from bundle.without_ntl import STAND_IN, write_stand_in

TOP = Path(__file__).resolve().parents[2]


def _module(name: str, *arguments: str | Path) -> None:
    output_of(sys.executable, "-m", name, *arguments)


def _unpack(wheels: Path) -> Path:
    (wheel,) = wheels.glob("*.whl")
    _module("wheel", "unpack", wheel, "--dest", wheels / "unpacked")
    (tree,) = (wheels / "unpacked").iterdir()
    return tree


def _engine(tree: Path) -> list[Path]:
    return sorted((tree / "ulpgate/native").iterdir())


def _package_around(build: Path, work: Path) -> Path:
    settings = ("wheel.cmake=false", "wheel.platlib=true", f"build-dir={work / 'build'}")
    options = [f"--config-settings={setting}" for setting in settings]
    _module("pip", "wheel", "--no-deps", "--no-build-isolation", *options, "--wheel-dir", work, TOP)
    tree = _unpack(work)
    output_of("cmake", "--install", build, "--component", "python", "--strip", "--prefix", tree)
    return tree


def _use_llvm_openmp(binary: Path) -> None:
    """GCC's exception covers programs that link libgomp, but a copy of libgomp itself is under the GPL.

    LLVM's runtime has the same entry points. Its name ends in .so.5 in Debian, and in .so in conda-forge.
    """
    if gomp := loaded_by(binary).get("libgomp.so.1"):
        runtimes = sorted(gomp.parent.glob("libomp.so*"))
        if not runtimes:
            raise Refusal(f"LLVM's libomp is not in {gomp.parent}; install libomp-dev, or conda's llvm-openmp")
        output_of("patchelf", "--replace-needed", "libgomp.so.1", runtimes[-1].name, binary)


def _with_libraries(plain: Path, work: Path) -> tuple[Path, list[Path]]:
    """Adds the shared libraries that a user's system need not have. Also returns the files that were copied."""
    loaded: dict[str, Path] = {}
    for binary in _engine(plain):
        _use_llvm_openmp(binary)
        require_loadable(binary)
        loaded |= loaded_by(binary)
    work.mkdir()
    _module("wheel", "pack", plain, "--dest-dir", work)
    _module("auditwheel", "repair", "--exclude=libntl.so.*", "--wheel-dir", work / "repaired", *work.glob("*.whl"))
    tree = _unpack(work / "repaired")
    originals = []
    by_name = {file.name: file for file in loaded.values()}
    for copy in sorted((tree / "ulpgate.libs").iterdir()):
        # auditwheel puts a hash before the first dot of each name.
        originals.append(by_name[re.sub(r"-[0-9a-f]{8}(?=\.)", "", copy.name, count=1)])
        for ntl in re.findall(r"^libntl\.so.*", output_of("patchelf", "--print-needed", copy), re.M):
            write_stand_in(copy, loaded[ntl], copy.with_name(STAND_IN))
            output_of("patchelf", "--replace-needed", ntl, STAND_IN, copy)
    for binary in _engine(tree):
        require_loadable(binary)
    return tree, originals


def _add_licences(tree: Path, build: Path, bundled: list[Path]) -> None:
    cache = dict(re.findall(r"^(\w+):\w+=(/.*)$", (build / "CMakeCache.txt").read_text(), re.M))
    ours = [Path(cache[key]).resolve() for key in ("CMAKE_HOME_DIRECTORY", "CMAKE_CACHEFILE_DIR")]
    nvcc = Path(cache["CMAKE_CUDA_COMPILER"]).resolve() if "CMAKE_CUDA_COMPILER" in cache else None
    targets = [f"{'lib' if '.so' in binary.suffixes else 'bin'}/{binary.name}" for binary in _engine(tree)]
    compiled_in = {file for target in targets for file in compiled_into(build, target)}
    (metadata,) = tree.glob("*.dist-info/METADATA")
    folder = metadata.with_name("licenses")
    licences = write_licences(folder, owners_of(bundled, ()), owners_of(compiled_in, ours, nvcc))
    fields = [f"License-Expression: {' AND '.join(sorted({'MIT', *licences}))}"]
    fields += [f"License-File: {file.relative_to(folder)}" for file in sorted(folder.rglob("*")) if file.is_file()]
    ours_alone = "License-Expression: MIT\nLicense-File: LICENSE"
    before, after = metadata.read_text(encoding="utf-8").split(ours_alone)
    metadata.write_text(before + "\n".join(fields) + after, encoding="utf-8")


def main(build: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        tree, bundled = _with_libraries(_package_around(build, work / "plain"), work / "whole")
        _add_licences(tree, build, bundled)
        _module("wheel", "pack", tree, "--dest-dir", work)
        folder.mkdir(parents=True, exist_ok=True)
        (wheel,) = work.glob("*.whl")
        print(shutil.copy(wheel, folder))


if len(sys.argv) != 3:
    sys.exit(__doc__)
try:
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
except Refusal as refusal:
    sys.exit(f"No wheel was made: {refusal}")
