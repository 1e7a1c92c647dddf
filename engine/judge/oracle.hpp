#pragma once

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

/// The reference's answers for one call, each at the lowest precision that has not been contradicted.
///
/// A result is what the measure sees at once: an item of a map, or else the whole call. Equal items share one
/// answer.
class Oracle {
 public:
  /// Refers to the first two arguments. `period` is the number of items after which they repeat, or 0.
  Oracle(const Operation& operation, const Call& call, std::size_t period = 0);

  std::size_t results() const { return operation_.kind == Kind::map ? call_.count : 1; }
  const std::vector<ResultPart>& parts() const { return parts_; }
  std::span<const Wanted> wanted(std::size_t result) const;
  /// The first result whose item has the same inputs as this one's.
  std::size_t first_equal(std::size_t result) const;

  /// The budget of one output, without what a sum adds to it.
  double budget(std::size_t result, ArrayId output, const std::string& backend) const;
  /// With what an uncompensated sum adds for the terms that can round.
  double with_sum(double budget) const;

  /// Checks the answer that holds `value`, and raises its precision until it stands. Returns whether it
  /// changed.
  bool confirm(std::size_t result, std::size_t value = 0, Depth depth = Depth::deep);
  bool confirm_all(Depth depth);
  /// Confirms some items, chosen by `salt`, and all of them if any of those changes.
  void confirm_sample(std::uint64_t salt);
  bool is_confirmed(std::size_t result, std::size_t value) const;

  Doubt doubt(std::size_t result) const;
  bool settled(std::size_t result) const { return doubt(result) == Doubt::none; }

 private:
  /// The answer for one item, and for those that equal it.
  struct Slot {
    std::size_t item = 0;
    std::size_t copies = 0;
    std::size_t precision = 0;
    double budget = 0;
    std::optional<Depth> confirmed;
    Doubt doubt = Doubt::none;
  };

  void find_slots(std::size_t period);
  std::size_t slot_of(std::size_t result) const;
  std::span<Wanted> terms(std::size_t slot) { return std::span(terms_).subspan(slot * size_, size_); }
  void set_scales(std::span<Wanted> wanted) const;
  void add_up();

  // For a reference at several precisions.
  bool evaluate(std::size_t precision, std::size_t item, std::span<Wanted> wanted) const;
  bool evaluate_watched(std::size_t precision, std::size_t item, std::span<Wanted> wanted) const;
  bool rests_on_stray_doubles(std::size_t precision);
  bool loses_input_bits(Slot& slot);
  void climb(std::size_t slot);
  bool agree(const Slot& slot, std::span<const Wanted> a, std::span<const Wanted> b) const;
  bool stands_at(std::size_t slot, std::size_t precision, std::span<Wanted> higher);
  bool confirm_slot(std::size_t slot, Depth depth);

  // For a reference that bounds its own error.
  void screen();
  bool is_sharp(std::size_t value, double share) const;
  bool refine(const std::vector<std::size_t>& values, double share);

  const Operation& operation_;
  const Call& call_;
  std::vector<ResultPart> parts_;
  std::size_t size_ = 0;
  /// For the items up to the period.
  std::vector<std::size_t> slot_of_item_;
  std::vector<Slot> slots_;
  std::vector<Wanted> terms_;
  std::vector<Wanted> total_;
  std::size_t nonzero_terms_ = 0;
  bool sum_is_exact_ = false;
  /// One item for each slot, if the call has more.
  std::optional<Call> distinct_;
  std::vector<bool> refined_;
  std::optional<bool> rests_on_stray_doubles_;
};

}  // namespace ulpgate
