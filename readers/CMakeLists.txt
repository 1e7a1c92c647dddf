ulpgate_room(readers
  SOURCES
    gauge/gauge_file.cpp gauge/gauge_header.cpp gauge/ildg.cpp gauge/nersc.cpp gauge/links.cpp
    models/counts.cpp models/named_models.cpp models/notation.cpp models/rate_categories.cpp models/stated_model.cpp models/terms.cpp
    phylo/fasta.cpp phylo/newick.cpp phylo/nexus.cpp phylo/nexus_matrix.cpp phylo/nexus_syntax.cpp
    phylo/nexus_tree.cpp phylo/phylip.cpp phylo/problem.cpp phylo/readers.cpp phylo/scanner.cpp phylo/sequences.cpp
    phylo/site_sets.cpp phylo/taxon_index.cpp
    runs/finished_run.cpp runs/iqtree.cpp runs/phyml.cpp runs/raxml.cpp runs/raxml_ng.cpp runs/run_text.cpp
    printed.cpp stored_text.cpp text_file.cpp
  PUBLIC ulpgate::core
  PRIVATE ulpgate::kernels Boost::boost Eigen3::Eigen fmt::fmt ZLIB::ZLIB)
ulpgate_cold_sources(models/rate_categories.cpp)
ulpgate_tests(readers
  SOURCES models/notation_test.cpp phylo/nexus_test.cpp phylo/readers_test.cpp runs/finished_run_test.cpp
  LIBRARIES ulpgate::readers GTest::gtest_main rapidcheck)
