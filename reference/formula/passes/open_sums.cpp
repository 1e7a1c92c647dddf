// A kernel may compute a * sum(t) + b by adding each a * t to b, so such a sum is open: the operation above
// it takes in its terms. A sum that lacks an index of that operation serves several values, and stays closed.
// Each choice is the one that the formula would get with every intermediate folded in. Where two reads of an
// intermediate need different choices, as t[i, j] and t[i, i] may, each gets its own version of it.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

// Each stage of a chain of stencils multiplies the count of terms, and the allowance would grow with it until
// any result passed. So a sum's rank rises with each stage, and one past the highest rank is closed.
constexpr int highest_rank = 3;
constexpr int rise_for_weighted_window = 2;

/// For each index of the folded formula, those of the nodes' indices that move with it. In t[i, i] one index
/// moves both of t's, and in t[i, 0] none moves the second.
using Moves = std::set<std::vector<int>>;

bool is_moved(const IndexSet& indices, const std::vector<int>& move) {
  return std::ranges::any_of(move, [&](int index) { return indices[index]; });
}

class Opener {
 public:
  explicit Opener(Program& program) : program_(program), written_(program.nodes) {}

  void run() {
    // In the order of the text, so that an output's first version is its own.
    for (const int output :
         std::set(program_.output_definitions.begin(), program_.output_definitions.end())) {
      Moves moves;
      for (const int index : program_.definitions[output].loops.indices) moves.insert({index});
      version_of(program_.definitions[output].root, moves);
    }
    // An open intermediate keeps its terms, so each read of it has to gather them.
    for (Node& node : program_.nodes) {
      node.gathers = node.op == Op::sum || node.takes_in.any() ||
                     (node.op == Op::defined && open_definitions_.contains(node.target));
    }
  }

 private:
  // The first version of a node takes its place, and the others are added.
  int version_of(int place, Moves moves) {
    Node node = written_[place];
    if (!node.follows_reduction || node.step < 0) return place;
    if (is_reduction(node.op)) moves.insert({node.target});
    for (int& operand : node.operands) operand = version_of(operand, moves);
    if (node.op == Op::defined) node.target = definition_for(node, moves);
    const std::optional<int> rank = gather(node, moves);
    auto& versions = versions_[place];
    const int unused = versions.empty() ? place : static_cast<int>(program_.nodes.size());
    const auto [found, is_new] =
        versions.emplace(std::tuple(node.operands, node.target, node.takes_in.to_ulong()), unused);
    if (is_new) (unused == place ? program_.nodes[place] : program_.nodes.emplace_back()) = std::move(node);
    ranks_[found->second] = rank;
    return found->second;
  }

  int definition_for(const Node& read, const Moves& moves) {
    Definition definition = program_.definitions[read.target];
    Moves inner;
    for (const std::vector<int>& move : moves) {
      std::vector<int> axes;
      for (std::size_t axis = 0; axis < read.operands.size(); ++axis) {
        if (is_moved(program_.nodes[read.operands[axis]].indices, move))
          axes.push_back(definition.loops.indices[axis]);
      }
      inner.insert(axes);
    }
    const auto [root, is_new] = roots_.try_emplace({read.target, inner});
    if (is_new) root->second = version_of(definition.root, inner);
    definition.root = root->second;
    const auto found = std::ranges::find(program_.definitions, definition.root, &Definition::root);
    const auto place = static_cast<int>(found - program_.definitions.begin());
    if (found == program_.definitions.end()) program_.definitions.push_back(definition);
    return place;
  }

  // Returns the node's rank, if it is a sum or comes of one that it may take in.
  std::optional<int> gather(Node& node, const Moves& moves) {
    IndexSet around = node.indices;
    if (node.op == Op::sum) around.set(node.target);
    const auto operand = [&](int i) -> const Node& { return program_.nodes[node.operands[i]]; };
    const auto rank_of = [&](int i) {
      const auto is_shared_along = [&](const std::vector<int>& move) {
        return is_moved(around, move) && !is_moved(operand(i).indices, move);
      };
      return std::ranges::any_of(moves, is_shared_along) ? std::nullopt : ranks_[node.operands[i]];
    };
    const auto take_in = [&](int i, std::optional<int> rank) {
      if (!rank_of(i) || rank > highest_rank) return rank;
      node.takes_in.set(i);
      for (int read = node.operands[i]; program_.nodes[read].op == Op::defined; read = program_.root_of(read))
        open_definitions_.insert(program_.nodes[read].target);
      return rank;
    };
    switch (node.op) {
      case Op::defined: return ranks_[program_.definitions[node.target].root];
      case Op::sum: {
        const int rise = program_.value_of(operand(2).step).op == Op::sum ? 1 : rise_for_weighted_window;
        const int rank = rank_of(2).value_or(0) + (node.rereads ? rise : 0);
        take_in(2, rank);
        return node.takes_in.any() ? rank : 0;
      }
      case Op::add:
      case Op::subtract: {
        // Only equals raise it, so that a row of any number of sums is one stage.
        std::optional<int> rank = std::max(rank_of(0), rank_of(1));
        if (rank && rank_of(0) == rank_of(1)) ++*rank;
        return take_in(0, take_in(1, rank));
      }
      case Op::multiply:
        // A square takes in nothing, however it is written.
        if (are_alike(program_, operand(0).step, operand(1).step)) return std::nullopt;
        if (!rank_of(0)) return take_in(1, rank_of(1));
        [[fallthrough]];
      case Op::negate:
      case Op::divide: return take_in(0, rank_of(0));
      default: return std::nullopt;
    }
  }

  Program& program_;
  const std::vector<Node> written_;
  /// For each written node, by the operands, the target and the operands that are taken in.
  std::map<int, std::map<std::tuple<std::vector<int>, int, unsigned long>, int>> versions_;
  std::map<std::pair<int, Moves>, int> roots_;
  std::map<int, std::optional<int>> ranks_;
  std::set<int> open_definitions_;
};

}  // namespace

void open_sums(Program& program) { Opener(program).run(); }

}  // namespace ulpgate::formula
