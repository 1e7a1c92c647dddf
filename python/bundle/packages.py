"""Finds the package that installed each file, and that package's licence texts."""

import json
import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from bundle.tools import Refusal, output_of


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    source: str
    """Where the source of just this build is."""
    texts: tuple[Path, ...]
    shared_texts: Path | None = None
    """The folder of whole licences, where its own texts only point to them."""


def _conda_owners(files: set[Path], prefix: Path) -> dict[Path, Package]:
    owners: dict[Path, Package] = {}
    for file in prefix.glob("conda-meta/*.json"):
        record = json.loads(file.read_bytes())
        texts = sorted(Path(record["extracted_package_dir"]).glob("info/licenses/**/*"))
        source = f"the recipe, with its sources' addresses and patches, under info/recipe in {record['url']}"
        package = Package(record["name"], record["version"], source, tuple(filter(Path.is_file, texts)))
        owners |= dict.fromkeys(files.intersection(prefix / name for name in record["files"]), package)
    return owners


def _debian_package(binary_package: str) -> Package:
    name, version = output_of("dpkg-query", "-W", "-f=${source:Package} ${source:Version}", binary_package).split()
    system = re.findall(r'^PRETTY_NAME="(.*)"', Path("/etc/os-release").read_text(), re.M)[0]
    archive = "launchpad.net/ubuntu/+source" if "Ubuntu" in system else "snapshot.debian.org/package"
    source = f"`apt-get source {name}={version}` on {system}, or https://{archive}/{name}/{version}/"
    text = Path("/usr/share/doc", binary_package.partition(":")[0], "copyright")
    return Package(name, version, source, (text,) if text.exists() else (), Path("/usr/share/common-licenses"))


def _debian_owners(files: set[Path]) -> dict[Path, Package]:
    # It fails if any file has no owner, and still lists the others.
    listing = subprocess.run(["dpkg-query", "-S", *files], capture_output=True, text=True).stdout
    found = re.findall(r"^([^ ,]+)(?:, \S+)*: (/.*)$", listing, re.M)
    packages = {name: _debian_package(name) for name in {name for name, _ in found}}
    return {Path(file): packages[name] for name, file in found}


def _cuda_toolkit(nvcc: Path) -> Package:
    """NVIDIA's installer leaves one text at the top, and its Python packages have one each."""
    top = nvcc.parents[1]
    texts = (*top.glob("EULA.txt"), *top.glob("*/nvidia_cuda_runtime-*/licenses/*"))
    version = re.findall(r", V([0-9.]+)", output_of(nvcc, "--version"))[0]
    return Package("cuda-toolkit", version, "not published", texts)


def owners_of(files: Iterable[Path], ours: Iterable[Path], nvcc: Path | None = None) -> dict[Path, Package]:
    """Leaves out the files in our own folders, and refuses any other that no package installed."""
    left, ours = set(files), tuple(ours)
    owners = _conda_owners(left, Path(os.environ["CONDA_PREFIX"]).resolve()) if "CONDA_PREFIX" in os.environ else {}
    left = {file for file in left - owners.keys() if not any(map(file.is_relative_to, ours))}
    if left:
        owners |= _debian_owners(left)
    toolkit = nvcc and _cuda_toolkit(nvcc)
    for file in sorted(left - owners.keys()):
        if not (nvcc and toolkit and file.is_relative_to(nvcc.parents[1])):
            raise Refusal(f"{file} belongs to no Debian or conda package, so its licence is not known")
        owners[file] = toolkit
    return owners
