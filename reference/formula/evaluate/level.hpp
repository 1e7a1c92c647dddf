// A formula's evaluator at one precision, as its callers see it, and what it is given.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include <ulpgate/reference/formula/evaluate/choices.hpp>
#include <ulpgate/reference/formula/evaluation.hpp>
#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::formula {

/// Is told of an evaluation's inner values, as far as they are finite.
class Observer {
 public:
  virtual ~Observer() = default;
  /// A value's size and bound. A sum also tells the sum of its terms' sizes.
  virtual void saw(const Node& /*node*/, Rough /*size*/, Rough /*bound*/) {}
  virtual void compared(const Node& /*node*/, Rough /*left*/, Rough /*right*/, Rough /*margin*/) {}
};

/// What every level of one evaluation works on. The spans must outlive the levels.
struct Arguments {
  const Program& program;
  Sizes sizes;
  /// None if only what the sizes decide will be asked for.
  Inputs inputs;
  Rounding rounding;
  Observer* observer = nullptr;
  double most_work = limits::work;
  /// At the top level, numbers that cannot be told apart count as equal.
  bool admits_ties = false;
  /// Without them, each rank goes to the term that has it by its exact value.
  Choices* choices = nullptr;

  std::span<const double> remainders(std::size_t input) const {
    const std::size_t place = program.inputs.size() + input;
    return place < inputs.size() ? inputs[place] : std::span<const double>();
  }
};

/// `undefined` is for a comparison with a value that is.
enum class Answer : std::uint8_t { no, yes, unknown, undefined };

/// Thrown where a position depends on inputs and has no value, or none that this level can tell. The value
/// that needs it has none either.
struct NoIndex {
  bool is_undefined = false;
};

/// The formula at one precision.
class Level {
 public:
  virtual ~Level() = default;

  virtual void fill(const Definition& definition, std::size_t first, std::span<Value> values) = 0;
  /// The same for any offsets, and in blocks where they ascend.
  virtual void fill_at(const Definition& definition, std::span<const std::size_t> offsets,
                       std::span<Value> values) = 0;
  /// At one row-major position of its loops.
  virtual Answer holds(const Requirement& requirement, std::size_t offset) = 0;
  /// These take nodes that only the sizes decide.
  virtual Value constant(int node) = 0;
  /// Unlike `shape`, it may be negative or too large.
  virtual std::int64_t extent(int node) = 0;
  virtual std::vector<std::size_t> shape(const std::vector<int>& extents) = 0;
  virtual std::size_t offset_in_input(const Node& element) = 0;
  /// Drops the values that it keeps, as far as they follow a choice.
  virtual void forget_choices() = 0;
};

inline std::size_t product_of(const std::vector<std::size_t>& shape) {
  std::size_t result = 1;
  for (const std::size_t extent : shape) result *= extent;
  return result;
}

/// The levels of one call. Each is made when it is first asked for.
class Levels {
 public:
  /// Throws InputError unless there is one size for each of the formula's.
  explicit Levels(Arguments arguments);
  Levels(const Levels&) = delete;
  Levels& operator=(const Levels&) = delete;

  Level& at(int level);
  std::size_t positions(const std::vector<int>& extents) { return product_of(at(0).shape(extents)); }
  /// Throws InputError unless there is one full span for each input.
  void check_inputs();
  /// All values from now on follow them. Call it again when they have been taken back.
  void follow(Choices& choices);

 private:
  Arguments arguments_;
  std::array<std::unique_ptr<Level>, top_level + 1> made_;
};

void check_sizes(const Program& program, Sizes sizes);

Value to_value(const Fast& x, Rough bound, bool either_zero, bool admits_nan);

}  // namespace ulpgate::formula
