// The table of exact values behind an Oracle, and what fills it in. It has one slot for each distinct item of
// a call, however often that repeats.
#pragma once

#include <memory>

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// One output's values within a result.
struct ResultPart {
  ArrayId array{};
  std::size_t first = 0;
  std::size_t size = 0;
  /// The format in which its errors are counted.
  Format format = Format::f64;
};

/// How far a check of the reference goes: to the next precision, or also to one that cancellation cannot
/// fool.
enum class Depth { next, deep };

/// Why an answer cannot be believed.
enum class Doubt { none, unsettled, rounds_in_double, loses_input_bits };

struct Answers {
  struct Slot {
    /// The first item that has these inputs, and how many do.
    std::size_t item = 0;
    std::size_t copies = 0;
    double budget = 0;
    Doubt doubt = Doubt::none;
  };

  /// Refers to both arguments. No value is evaluated yet.
  Answers(const Operation& of, const Call& on);

  std::size_t slot_of(std::size_t item) const { return slot_of_listed[call.source_of(item)]; }
  std::span<Wanted> in(std::size_t slot) { return std::span(values).subspan(slot * size, size); }
  const ResultPart& part_of(std::size_t value) const;
  void set_scales(std::span<Wanted> wanted) const;

  const Operation& operation;
  const Call& call;
  std::vector<ResultPart> parts;
  /// The values of one slot: an item's result, or its terms of a sum.
  std::size_t size = 0;
  std::vector<std::size_t> slot_of_listed;
  std::vector<Slot> slots;
  std::vector<Wanted> values;
};

/// Fills in a table as fast as the reference can, and makes sure of parts of it when asked. Each `confirm`
/// returns whether an answer proved wrong.
class Evaluator {
 public:
  /// A slot, and a random number to choose among its values by.
  using Lot = std::pair<std::size_t, std::uint64_t>;

  virtual ~Evaluator() = default;
  virtual bool confirm(std::size_t slot, std::size_t value, Depth depth) = 0;
  virtual bool confirm_all(Depth depth) = 0;
  virtual bool confirm_sample(std::span<const Lot> lots) = 0;
  virtual bool is_confirmed(std::size_t slot, std::size_t value) const = 0;
  /// See BoundedReference.
  virtual std::vector<std::vector<Wanted>> other_answers(std::size_t /*slot*/) const { return {}; }
};

/// For `Operation::references`, and for `Operation::bounded_reference`. Each refers to the table.
std::unique_ptr<Evaluator> evaluate_by_precisions(Answers& answers);
std::unique_ptr<Evaluator> evaluate_by_bounds(Answers& answers);

}  // namespace ulpgate
