// Makes the plain runs of one value. Indices, integers and conditions come from the walker that gives the
// exact values, so only the real arithmetic is done again.
#pragma once

#include <optional>
#include <unordered_map>

#include <ulpgate/reference/formula/evaluate/walker.hpp>
#include <ulpgate/reference/formula/numbers/plain.hpp>

namespace ulpgate::formula {

class PlainWalker {
 public:
  explicit PlainWalker(Walker<Fast>& walker);

  /// Empty where a kernel may take another branch, or the errors are too large to follow.
  std::optional<PlainErrors> errors_at(const Definition& definition, std::size_t offset);
  /// About the operations so far.
  double work() const { return work_; }

 private:
  /// A node's values, by a digest of its indices.
  struct Kept {
    std::optional<std::uint64_t> last_key;
    Plain last;
    std::unordered_map<std::uint64_t, Plain> earlier;
  };

  Plain value(int place);
  Plain kept(int place);
  Plain computed(int place);
  Plain defined(const Node& read);
  Plain exact(int place);
  Plain operand_of_product(const Node& product, int side);
  Plain added(const Node& node);
  Plain reduced(const Node& node);
  Plain transformed(const Node& node);
  Rough spread_of_terms(const Node& node);
  Plain summed(const Node& node);
  void add_terms(const Node& node, PlainSum& sum);
  bool add_runs(const Node& node, std::int64_t first, std::int64_t end, PlainSum& sum);

  Walker<Fast>& walker_;
  const Program& program_;
  const Rounding& rounding_;
  std::vector<Kept> kept_;
  /// Among the terms of a sum that a kernel may update in one pass: the root of their number.
  double updates_ = 0;
  double work_ = 0;
};

}  // namespace ulpgate::formula
