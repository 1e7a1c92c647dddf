# For a machine without root: conda env create -f environment.yml && conda activate ulpgate && ./run verify
name: ulpgate
channels: [conda-forge, nodefaults]
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - ccache
  - benchmark
  - cli11
  - eigen
  - fmt
  - libboost-headers
  - libffi
  - libflint>=3
  - libhwy
  - mpfr
  - nlohmann_json
  - pugixml
  - sleef
  - tomlplusplus
  - zlib
  # For ./run wheel
  - llvm-openmp
  # For ./run test
  - gmock
  - gtest
  - rapidcheck
  - python>=3.11
  - openblas
  - time
