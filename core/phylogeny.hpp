#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <ulpgate/core/fields.hpp>

namespace ulpgate::phylo {

/// One code a site, as a bit mask: A = 1, C = 2, G = 4, T = 8.
using Codes = std::string;

struct Sequence {
  std::string name;
  /// All of a FASTA header, which a tree may use in place of its first word.
  std::string full_name;
  std::size_t line = 0;
  Codes codes;
};

struct Alignment {
  std::string file;
  std::vector<Sequence> sequences;
};

struct Node {
  std::string name;
  std::size_t line = 0;
  /// Of the branch to its parent.
  double length = 0;
  std::vector<std::size_t> children;
  ULPGATE_FIELDS(length, children)
};

/// Children come before their parents, so the root is last.
struct Tree {
  std::string file;
  std::vector<Node> nodes;
  ULPGATE_FIELDS(nodes)
};

/// GTR with four Gamma rates.
struct Model {
  /// AC, AG, AT, CG, CT, GT.
  std::vector<double> exchangeabilities{1, 1, 1, 1, 1, 1};
  /// As given: whoever uses them divides by their sum.
  std::vector<double> frequencies{0.25, 0.25, 0.25, 0.25};
  /// Infinity means one rate for all sites.
  double alpha = std::numeric_limits<double>::infinity();
  ULPGATE_FIELDS(exchangeabilities, frequencies, alpha)

  double exchangeability(std::size_t from, std::size_t to) const {
    constexpr std::array<std::size_t, 16> pair{0, 0, 1, 2, 0, 0, 3, 4, 1, 3, 0, 5, 2, 4, 5, 0};
    return from == to ? 0 : exchangeabilities[pair[from * 4 + to]];
  }
};

/// A likelihood to compute, with equal columns of the alignment merged into weighted patterns.
struct Problem {
  Tree tree;
  Model model;
  /// For each node; empty for an inner one.
  std::vector<Codes> patterns;
  std::vector<std::int32_t> weights;
  std::size_t sites = 0;
  ULPGATE_FIELDS(tree, model, patterns, weights, sites)
};

}  // namespace ulpgate::phylo
