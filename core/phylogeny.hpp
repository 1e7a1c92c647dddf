// Alignments, trees and substitution models, and the likelihood problem that they make together.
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
  /// In NEXUS, names that differ only in case are one name.
  bool is_nexus = false;
  /// What the user should know about how it was read.
  std::vector<std::string> notes;
};

struct Node {
  std::string name;
  std::size_t line = 0;
  /// Of the branch to its parent.
  double length = 0;
  std::vector<std::size_t> children;
  /// Half a unit in the last printed place of `length`.
  double rounding = 0;
  ULPGATE_FIELDS(length, children)
};

/// Children come before their parents, so the root is last.
struct Tree {
  std::string file;
  std::vector<Node> nodes;
  /// In NEXUS, case does not matter, and a number that is no name is a taxon's position.
  bool is_nexus = false;
  /// It may leave out a sequence that equals another, as IQ-TREE does while it works.
  bool omits_twins = false;
  ULPGATE_FIELDS(nodes)
};

/// GTR, with rates that vary over sites: by a Gamma distribution or freely, and with invariant sites.
struct Model {
  /// AC, AG, AT, CG, CT, GT.
  std::vector<double> exchangeabilities{1, 1, 1, 1, 1, 1};
  /// As given: whoever uses them divides by their sum.
  std::vector<double> frequencies{0.25, 0.25, 0.25, 0.25};
  /// Infinity means one rate for all sites.
  double alpha = std::numeric_limits<double>::infinity();
  /// How many equally likely classes the Gamma distribution is cut into.
  std::size_t categories = 4;
  /// A class has its median rate, scaled so that the classes average 1, instead of its mean.
  bool median = false;
  /// If there are any, these replace the Gamma distribution. The weights are divided by their sum.
  std::vector<double> free_rates;
  std::vector<double> free_weights;
  /// The proportion of sites that never change.
  double invariant = 0;
  /// The rates are scaled so that their mean over all sites, the invariant ones too, is 1.
  bool unit_mean = true;
  ULPGATE_FIELDS(exchangeabilities, frequencies, alpha, categories, median, free_rates, free_weights,
                 invariant, unit_mean)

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
  /// For each pattern, the states in which it could be an invariant site. Needed if the model has any.
  Codes constant_states;
  ULPGATE_FIELDS(tree, model, patterns, weights, sites, constant_states)
};

}  // namespace ulpgate::phylo
