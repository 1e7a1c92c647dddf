// Evaluates a program in one kind of number, on demand. Every level walks the same way, so they can differ
// only in their arithmetic. The members are defined in the walker_*-inl.hpp files.
#pragma once

#include <array>
#include <bitset>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include <ulpgate/reference/formula/evaluate/blocks.hpp>
#include <ulpgate/reference/formula/evaluate/cell.hpp>
#include <ulpgate/reference/formula/evaluate/level.hpp>
#include <ulpgate/reference/formula/evaluate/spectrum.hpp>

namespace ulpgate::formula {

/// The quotient rounds down, so the remainder has the divisor's sign.
template <class Integral>
Integral divided_down(const Program& program, const Node& node, Integral a, Integral b) {
  if (b == 0) program.source.fail(node.span, "an integer is divided by 0");
  const Integral quotient = a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
  return node.op == Op::quotient ? quotient : a - quotient * b;
}

/// Whether a matrix product's operand may be rounded to the operands' format, or has been by `stored`.
enum class Narrowing { none, done, needed };

template <class Number>
class Walker final : public Level {
 public:
  /// A higher level is given the others.
  Walker(const Arguments& arguments, int level, Levels* levels = nullptr);

  void fill(const Definition& definition, std::size_t first, std::span<Value> values) override;
  void fill_at(const Definition& definition, std::span<const std::size_t> offsets,
               std::span<Value> values) override;
  Answer holds(const Requirement& requirement, std::size_t offset) override;
  Value constant(int node) override { return to_value(value(node).value.narrow(), {}, false, false); }
  std::int64_t extent(int node) override { return index(node); }
  std::vector<std::size_t> shape(const std::vector<int>& extents) override;
  std::size_t offset_in_input(const Node& element) override;
  void forget_choices() override;

 private:
  friend class Blocks;
  friend class PlainWalker;
  template <class Other>
  friend class Walker;
  using Bounded = Cell<Number>;
  using Index = std::int64_t;
  using Indices = std::array<Index, limits::axes>;

  /// The exact answer, and whether a sound kernel might give the other one.
  struct Truth {
    Answer answer = Answer::unknown;
    bool either = false;
  };
  /// A reduction so far.
  struct Partial {
    Bounded cell;
    Terms terms;
    Index first = 0;
    Index end = 0;
  };
  struct Running {
    std::vector<Index> key;
    std::optional<Partial> partial;
  };
  struct Memo {
    std::vector<Index> key;
    std::optional<Bounded> last;
    std::map<std::vector<Index>, Bounded> earlier;
  };
  static constexpr std::size_t page_cells = 32;
  struct Page {
    std::size_t number = 0;
    std::bitset<page_cells> done;
    std::array<Bounded, page_cells> cells;
    /// For an open intermediate, whose bounds still lack the allowance for these.
    std::vector<Terms> terms;
  };
  /// An intermediate's values. Pages share slots, which bounds the memory.
  struct Store {
    std::vector<std::size_t> shape;
    std::vector<std::unique_ptr<Page>> slots;
  };

  struct Ranked {
    std::shared_ptr<const Ranking> ranking;
    RankingKey key;
    std::size_t rank = 0;
  };

  /// Marks a value as tied if any that it is computed from is.
  template <class Compute>
  Bounded noting_ties(Compute compute) {
    const std::size_t ties_before = ties_;
    Bounded cell = compute();
    ties_ += cell.is_tied ? 1 : 0;
    cell.is_tied = ties_ != ties_before;
    return cell;
  }

  // walker_values-inl.hpp
  Bounded value(int node);
  Bounded computed(const Node& node);
  Bounded divided_whole(const Node& node);
  void observe(const Node& node, const Bounded& cell) const;
  void observe(const Node& node, const Bounded& left, const Bounded& right) const;
  Bounded literal(int place);
  Bounded input(const Node& node);
  bool is_verbatim(const Node& node) const;
  Bounded function(const Node& node);
  Bounded on_integers(const Node& node);
  Bounded stored(const Node& node);
  Bounded extreme(Op op, const Bounded& a, const Bounded& b) const;
  Bounded stored(Bounded cell, Grid grid) const;
  Narrowing narrowing_of(const Node& factor) const;
  /// The rounding of one factor of a multiplication, which is none outside a matrix product.
  Grid grid_of_factor(const Node& product, int factor) const;
  Bounded choose(const Node& node);
  Truth truth(int node);
  Truth compare(const Node& node);

  // walker_sums-inl.hpp
  Bounded gathered(const Node& node, Terms& terms);
  Bounded addend(const Node& node, int operand, Terms& terms);
  Partial reduce(const Node& node);
  void finish_sum(const Node& node, Index length, Bounded& cell, Terms& terms) const;
  void count_terms(const Node& node, Index count);
  void extend(const Node& node, Partial& partial, Index end);
  void take_term(const Node& node, Partial& partial, Index position);
  /// For a strided sum: each term's bound over its size.
  Rough strided_ratio(const Node& node) const;
  /// The values of its one or two elements, over a range that is not empty.
  std::optional<std::array<Run, 2>> runs_of(const Node& node, Index first, Index end);
  bool extend_strided(const Node& node, Partial& partial, Index end);
  /// Returns how many of the next `count` terms it took.
  std::size_t extend_by_block(const Node& node, Partial& partial, std::size_t count);

  // walker_ranks-inl.hpp
  Bounded at_rank(const Node& node);
  /// What a `kth` or an `argkth` looks up.
  Ranked ranked_for(const Node& node);
  Ranking rank_terms(const Node& ranked, Index first, Index end, std::size_t depth);
  void rank_term(const Node& ranked, Index position, Ranking& ranking);

  // walker_transforms-inl.hpp
  Bounded transformed(const Node& node);
  /// Of the row that the indices are at. It lasts until the next is asked for.
  Spectrum& spectrum_of(const Node& node);

  // walker_places-inl.hpp
  Index index(int node) {
    const Node& known = nodes_[node];
    return known.op == Op::index ? indices_[known.target] : computed_index(known, node);
  }
  Index computed_index(const Node& node, int place);
  std::size_t locate(const Node& element, const std::vector<std::size_t>& shape, Indices& found);
  [[noreturn]] void fail_outside(const Node& element, std::size_t axis, Index index,
                                 std::size_t extent) const;
  void move_to(const Loops& loops, std::size_t offset);
  Value output(const Definition& definition);
  /// The offsets ascend within one row, and the indices are at the first. Returns how many it filled.
  std::size_t fill_row(const Definition& definition, std::span<const std::size_t> offsets,
                       std::span<Value> values);
  /// `terms` is for an element that gathers.
  Bounded defined(const Node& element, Terms* terms = nullptr);
  Bounded remembered(const Node& node);
  /// Sets `key` to the indices' values, and says whether it had them already.
  bool update_key(std::vector<Index>& key, const std::vector<int>& indices) const;

  const Arguments& arguments_;
  const Program& program_;
  const Node* nodes_;
  Observer* observer_;
  Arithmetic<Number> arithmetic_;
  bool takes_ties_;
  double terms_ = 0;
  std::size_t ties_ = 0;
  std::vector<Index> indices_;
  std::vector<std::vector<std::size_t>> input_shapes_;
  std::vector<Rough> input_units_;
  std::vector<std::optional<Bounded>> literals_;
  std::vector<Store> stores_;
  std::vector<Memo> memos_;
  std::vector<Running> runnings_;
  /// By the node of what is transformed, and the indices of its row.
  std::map<std::vector<Index>, Spectrum> spectra_;
  std::vector<Index> row_key_;
  std::size_t in_spectra_ = 0;
  Levels* levels_;
  std::map<RankingKey, std::shared_ptr<const Ranking>> rankings_;
  std::size_t ranked_terms_ = 0;
  /// Only at the fast level, and not for an observer, who must see each value.
  std::optional<Blocks> blocks_;
};

}  // namespace ulpgate::formula
