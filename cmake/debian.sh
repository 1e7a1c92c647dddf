# The Debian packages that ./run and .ci/run need, and how they are installed.
# shellcheck shell=bash disable=SC2034

# Arb is part of FLINT 3, which came after Debian 12 and Ubuntu 22.04.
arb_package=libflint-dev
if grep -qsE '^(VERSION|UBUNTU)_CODENAME=(bookworm|jammy)$' /etc/os-release; then arb_package=libflint-arb-dev; fi

build_packages=(g++ cmake ninja-build ccache libbenchmark-dev libboost-dev libcli11-dev libeigen3-dev libffi-dev libfmt-dev
  libhwy-dev libmpfr-dev libpugixml-dev libsleef-dev libtomlplusplus-dev nlohmann-json3-dev zlib1g-dev "$arb_package")
test_packages=(libgmock-dev librapidcheck-dev libpll-dev libhmsbeagle-dev git gfortran chromium python3-venv time
  libopenblas-dev liblapack3 libfftw3-dev libgsl-dev iqtree raxml phyml)
ci_packages=(clang clang-format clang-tidy libclang-rt-dev libomp-dev lld)

# Does nothing in a conda environment that has the compiler, or where there is no apt.
install_missing() {
  if [ -x "${CONDA_PREFIX:-/nonexistent}/bin/c++" ] || ! command -v apt-get >/dev/null; then return; fi
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing: ${missing[*]}"
  if [ "$(id -u)" != 0 ]; then
    if ! command -v sudo >/dev/null; then
      echo "That needs root or sudo. Without either, use environment.yml." >&2
      exit 2
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
