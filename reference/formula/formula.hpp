// A formula as the engine sees it: its sizes, its arrays and its domain. evaluation.hpp gives its values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ulpgate/reference/formula/numbers/codes.hpp>
#include <ulpgate/reference/formula/structure.hpp>

namespace ulpgate::formula {

/// Past any of these, a formula or a call is refused with an InputError.
namespace limits {
inline constexpr std::size_t text_bytes = 262144;
inline constexpr std::size_t statements = 2048;
/// Brackets, calls and signs inside one another.
inline constexpr std::size_t nesting = 128;
/// Operations that wait for one another, through intermediates too.
inline constexpr std::size_t depth = 512;
inline constexpr std::size_t arrays = 64;
inline constexpr std::size_t sizes = 32;
inline constexpr std::size_t axes = 8;
inline constexpr std::size_t ensured = 64;
/// Of one size, and of the values in one array or intermediate.
inline constexpr std::size_t elements = std::size_t{1} << 40;
/// Of Formula::work, for one call.
inline constexpr double work = 0x1p34;
}  // namespace limits

/// One value for each of Formula::sizes().
using Sizes = std::span<const std::size_t>;
/// One dense row-major span for each of Formula::inputs(). An `inout` array holds its old values. As many
/// spans may follow them, each empty or with what the values of a 64-bit integer input have beyond their
/// doubles.
using Inputs = std::span<const std::span<const double>>;

enum class Role { in, out, inout };
/// `norm` is derived too, and shares the tolerance along each output's last axis.
enum class Measure { derived, ulps, norm };
/// What a bound on a complex array is of. The `whole` of one has what follows for both parts.
enum class Aspect { whole, re, im, modulus };

/// What `also` adds to an array's domain.
struct Also {
  bool infinity = false;
  bool negative_infinity = false;
  bool nan = false;
  bool negative_zero = false;
  /// Lifts the sweep's default range of magnitudes. Unlike the others, it leaves `require` in force.
  bool extreme = false;

  bool admits(double value) const;
};

struct Axis {
  /// As written, without spaces: "cols", "3", "n+1". Formula::extent evaluates it.
  std::string extent;
  /// Its place in Formula::sizes(), if the extent is just a size's name.
  std::optional<std::size_t> size;
  /// A reduction runs along this axis, directly or through intermediates.
  bool reduced = false;
};

/// Says that an output's values are the positions that one `argkth` chose, plus an offset.
struct ShownChoice {
  int step = 0;
  double offset = 0;
  /// The terms that it ranks depend on an earlier choice.
  bool follows_another = false;
};

struct Array {
  std::string name;
  Role role = Role::in;
  /// None for a single number.
  std::vector<Axis> axes;
  /// Such as "bf16" or "i64". Empty if it takes the operation's format.
  std::string type;
  bool integer = false;
  bool exact = false;
  /// Its values are pairs, real part first, as if it had one more axis of 2. `type` is that of a part.
  bool is_complex = false;
  /// Ascending along the last axis, with ties.
  bool sorted = false;
  /// Its values reach an index or the range of a reduction.
  bool indexes = false;
  Also also;
  /// No finite value comes twice along the last axis.
  bool distinct = false;
  /// From `typical`: ascending quantiles of its realistic values.
  std::vector<double> typical;
  /// Its values reach bit operations or decoders.
  bool holds_bits = false;
  /// The widest that is decoded from it, and whether each value is one such code and nothing else.
  std::optional<Code> code;
  bool is_one_code = false;
  /// For an output: it depends on which of several tied terms a kernel takes for a rank.
  bool follows_choice = false;
  std::optional<ShownChoice> shows;
  /// What `require` says of its matrices.
  std::vector<Structure> structures;
  /// It is square, and an equation of `ensure` has it on the side of the unknowns.
  bool is_solved_with = false;
  /// For an output: it has no definition, so only `ensure` judges it.
  bool is_free = false;
  /// It is column-major: `axes` has the last two in the order of memory, which is the opposite of the text's.
  bool is_transposed = false;

  bool has(Structure structure) const { return std::ranges::count(structures, structure) > 0; }
};

/// What `require` says directly of each value of an array. A limit that no double holds is rounded inward,
/// and is then not strict. A side that nothing limits is infinite.
struct Bounds {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
  bool lower_strict = false;
  bool upper_strict = false;
  /// From `abs(x) >= c`.
  double least_magnitude = 0;
  bool least_strict = false;
};

/// From `require start[0] == 0`: one value of an array that the sizes fix.
struct Pin {
  std::size_t offset = 0;
  double value = 0;
};

/// A requirement that reads an array and is no bound and no pin, or one side of an `or` in such a
/// requirement.
struct Condition {
  std::string text;
  /// Places in Formula::inputs().
  std::vector<std::size_t> inputs;
  /// For a side: its requirement's place in Formula::conditions().
  std::optional<std::size_t> side_of;
};

/// The words of `compute`, `operands` and `accumulate`. Each is empty if it is not stated.
struct Precision {
  std::string compute;
  std::string operands;
  std::string accumulate;

  bool operator==(const Precision&) const = default;
};

/// What gives the outputs: the text, or else a reference in code, which may treat each entry of their first
/// axis by itself. The text then has only declarations, the domain and settings, and every value of it is 0.
enum class Outputs { defined, given, given_by_item };

struct Program;
struct Ensured;

/// A parsed and checked formula. It never changes, so copies are cheap and threads may share it.
class Formula {
 public:
  /// Throws InputError with `source_name`, the line, its text and a caret. `column_major` names arrays.
  explicit Formula(std::string_view text, std::string source_name = "formula",
                   std::vector<std::string> column_major = {}, Outputs outputs = Outputs::defined);
  /// For the library's own use.
  explicit Formula(Program&& program);

  const std::string& text() const;
  /// In the order of first use. A formula with no `in` or `out` has the one size "n".
  const std::vector<std::string>& sizes() const;
  /// In declared order. With no declarations: the inputs in the order of first use, then the outputs.
  const std::vector<Array>& arrays() const;
  /// The places in arrays() of those that are `in` or `inout`, and of those that are `out` or `inout`.
  const std::vector<std::size_t>& inputs() const;
  const std::vector<std::size_t>& outputs() const;

  /// The numbers that one item of an elementwise formula is made of: each input's value or real part, and
  /// then the imaginary part of each complex input. This has the place in inputs() of each.
  const std::vector<std::size_t>& components() const;

  Measure measure() const;
  std::optional<double> budget() const;
  std::optional<double> floor() const;
  const Precision& precision() const;
  /// In the order of the text.
  const std::vector<Ensured>& ensured() const;
  bool has_free_output() const { return std::ranges::any_of(arrays(), &Array::is_free); }

  bool has_given_outputs() const;

  /// All outputs have one shape, each input has it too or is a single number, and an item's results depend
  /// on that item and those numbers alone.
  bool elementwise() const;
  /// The size that counts independent items, such as a softmax's rows, if there is one. It is the first axis
  /// of every output, and an item's results depend neither on the other items, nor on its place or their
  /// number.
  std::optional<std::size_t> item_size() const;
  /// The same of any size, on any one axis of each output, such as a matrix product's columns.
  bool may_repeat(std::size_t size) const;
  bool has_reduction() const;
  bool has_sum() const;
  bool has_matrix_product() const;
  /// The places in inputs() of those that a matrix product takes as they are.
  std::vector<std::size_t> operand_inputs() const;
  bool exponentiates() const;
  /// Whether a kernel looks for a largest or a smallest value: for a `max` or a `min` over a range, or to
  /// keep a sum of exponentials from overflowing.
  bool seeks_extremes() const;
  /// Whether it calls the function of this name. With given outputs it may call any, and may reduce.
  bool calls(std::string_view function) const;
  /// Some `also` names `nan`, so a value that is undefined is wanted as NaN.
  bool admits_nan() const;

  /// Whether the sizes meet every `require` that reads no array, and make no extent negative or too large.
  bool admits(Sizes sizes) const;
  /// The least and the most that `require` allows a size, where it compares it with a constant.
  std::pair<std::size_t, std::size_t> size_range(std::size_t size) const;
  /// Whether a value meets every `require` that reads only this size.
  bool admits_size(std::size_t size, std::size_t value) const;
  /// The whole numbers in the conditions on a size, beside its bounds, such as the 1024 of `n % 1024 == 0`.
  std::vector<std::size_t> size_landmarks(std::size_t size) const;
  /// One extent of an array, at sizes that need not be valid. It is 0 where it would be less, or has no
  /// value.
  std::size_t extent(std::size_t array, std::size_t axis, Sizes sizes) const;
  /// `array` is a place in arrays(). Throws InputError if an extent is negative or too large.
  std::size_t elements(std::size_t array, Sizes sizes) const;
  /// Where the given sides, which are places in conditions(), hold too.
  Bounds bounds(std::size_t array, Sizes sizes, std::span<const std::size_t> sides = {},
                Aspect aspect = Aspect::whole) const;
  std::vector<Pin> pins(std::size_t array, Sizes sizes) const;
  bool has_pins(std::size_t array) const;
  /// Some bound depends on a size.
  bool has_sized_bounds() const;
  /// Some `require` is more than a condition on sizes, a bound, a pin or `sorted`.
  bool has_general_requirement() const;
  /// Those requirements alone. A value that `also` names meets them.
  bool meets_general_requirements(Sizes sizes, Inputs inputs) const;
  const std::vector<Condition>& conditions() const;
  /// Whether the sizes meet those parts of a side that read no array.
  bool admits_side(std::size_t side, Sizes sizes) const;
  /// Whether a condition holds at each position of the arrays that it names bare, or once if it names none.
  std::vector<bool> where_met(std::size_t condition, Sizes sizes, Inputs inputs) const;

  /// About how many operations one fast evaluation takes. A term of a plain sum or dot product counts 1.
  /// `counts` may give, for each output, how many positions are wanted along each axis. The work of `ensure`
  /// and of testing a matrix's structure is always counted whole.
  double work(Sizes sizes, std::span<const std::vector<std::size_t>> counts = {}) const;
  /// The operations on real numbers in one call, as the text has them. A function counts as one.
  double flops(Sizes sizes) const;

  /// For an elementwise formula, given one value of each input: what a result may lose if intermediates
  /// underflow, by `lost` each, or if a divisor passes `largest` on its way to a quotient that does.
  double underflow_loss(std::span<const double> item, double lost, double largest) const;

  /// For the library's own use.
  const Program& program() const { return *program_; }

 private:
  std::shared_ptr<const Program> program_;
};

/// A formula that ships with the gate.
struct Builtin {
  /// Such as "nn.softmax".
  std::string_view name;
  /// Its first line is a comment that says what it is.
  std::string_view text;
};

/// Sorted by name.
std::span<const Builtin> builtins();

/// For a fuzzer: parses and checks the text, then uses all that a Formula offers, at tiny sizes. Throws
/// InputError for a bad formula, and std::logic_error if the fast level and Arb contradict each other.
void exercise(std::string_view text);

}  // namespace ulpgate::formula
