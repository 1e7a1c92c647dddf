// Makes a tree binary, and takes first the child that needs more vectors.
#include <ulpgate/properties/phylo/schedule.hpp>

#include <algorithm>

namespace ulpgate::phylo {
namespace {

// A node of the binary tree. A polytomy becomes a chain of zero-length branches.
struct Clade {
  bool is_tip = true;
  std::size_t node = 0;
  std::array<std::size_t, 2> children{};
  double length = 0;
  /// How many vectors it takes to compute (Sethi and Ullman's number).
  std::size_t vectors = 0;
};

std::size_t join(std::vector<Clade>& clades, std::size_t a, std::size_t b) {
  if (clades[a].vectors < clades[b].vectors) std::swap(a, b);
  clades.push_back({false, 0, {a, b}, 0, std::max(clades[a].vectors, clades[b].vectors + 1)});
  return clades.size() - 1;
}

// The root is last.
std::vector<Clade> make_binary(const Tree& tree) {
  std::vector<Clade> clades;
  std::vector<std::size_t> clade_of;
  for (const Node& node : tree.nodes) {
    if (node.children.empty()) clades.push_back({.node = clade_of.size()});
    std::size_t clade = node.children.empty() ? clades.size() - 1 : clade_of[node.children[0]];
    for (std::size_t i = 1; i < node.children.size(); ++i)
      clade = join(clades, clade, clade_of[node.children[i]]);
    clades[clade].length += node.length;
    clade_of.push_back(clade);
  }
  const auto [first, second] = clades.back().children;
  if (clades[first].is_tip) {
    clades.push_back({.node = tree.nodes.size()});
    join(clades, join(clades, first, clades.size() - 1), second);
  }
  return clades;
}

}  // namespace

Schedule::Schedule(const Tree& tree) {
  const std::vector<Clade> clades = make_binary(tree);
  std::vector<std::size_t> slot_of(clades.size());
  std::vector<std::size_t> free_slots;
  const auto operand = [&](std::size_t clade) {
    branch_lengths.push_back(clades[clade].length);
    return Operand{clades[clade].is_tip, clades[clade].is_tip ? clades[clade].node : slot_of[clade],
                   branch_lengths.size() - 1};
  };

  std::vector<std::pair<std::size_t, bool>> pending{{clades.size() - 1, false}};
  while (!pending.empty()) {
    const auto [clade, children_done] = pending.back();
    pending.pop_back();
    if (clades[clade].is_tip) continue;
    const auto [heavy, light] = clades[clade].children;
    if (!children_done) {
      pending.insert(pending.end(), {{clade, true}, {light, false}, {heavy, false}});
      continue;
    }
    Step step{operand(light), operand(heavy)};
    if (pending.empty()) {
      // The model is reversible, so the root's two branches are one.
      branch_lengths[step.left.branch] += branch_lengths[step.right.branch];
      root = step;
      break;
    }
    if (free_slots.empty()) free_slots.push_back(slots++);
    step.slot = slot_of[clade] = free_slots.back();
    free_slots.pop_back();
    for (const Operand& child : {step.left, step.right}) {
      if (!child.is_tip) free_slots.push_back(child.index);
    }
    steps.push_back(step);
  }
}

}  // namespace ulpgate::phylo
