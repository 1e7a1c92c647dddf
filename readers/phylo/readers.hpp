// The readers of alignments and trees. Each throws InputError with the file, the line and the cause.
#pragma once

#include <ulpgate/core/phylogeny.hpp>
#include <ulpgate/readers/phylo/scanner.hpp>

namespace ulpgate::phylo {

/// FASTA, PHYLIP or NEXUS, told apart by how the text begins.
Alignment read_alignment(const TextFile& file);
/// Newick or NEXUS, with one tree. It may be repeated, and in NEXUS one of several may be marked with a star.
Tree read_tree(const TextFile& file);

Alignment read_fasta(const TextFile& file);
Alignment read_phylip(const TextFile& file);
/// Reads one tree, and leaves its semicolon.
Tree read_newick(Scanner& scanner);
/// Whether they are written alike, apart from the labels of inner nodes.
bool is_same_tree(const Tree& first, const Tree& second);

bool is_nexus(const TextFile& file);
Alignment read_nexus_alignment(const TextFile& file);
Tree read_nexus_tree(const TextFile& file);

}  // namespace ulpgate::phylo
