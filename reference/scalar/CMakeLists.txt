ulpgate_room(scalar SOURCES sketch.cpp tracker.cpp lanes.cpp PUBLIC ulpgate::formula PRIVATE Arb::Arb MPFR::MPFR)
# Packing a number's few doubles into vectors only stalls the loads that follow.
target_compile_options(ulpgate_scalar PRIVATE -fno-tree-slp-vectorize)
