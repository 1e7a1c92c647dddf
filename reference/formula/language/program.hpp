// A checked formula, in two lists. The nodes follow the text, and the evaluators walk them. The steps are
// the same values without their names, each once, and operands come before what uses them.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ulpgate/reference/formula/ensured.hpp>
#include <ulpgate/reference/formula/language/index_set.hpp>
#include <ulpgate/reference/formula/language/source.hpp>
#include <ulpgate/reference/formula/numbers/fast.hpp>

namespace ulpgate::formula {

// clang-format off
enum class Op : std::uint8_t {
  literal, size, index,
  /// The operands are the indices.
  input, defined,
  negate, abs, square, stored, function,
  add, subtract, multiply, divide, quotient, modulo, max, min, fmax, fmin,
  /// The operands are the condition and the two branches.
  choose,
  /// The operands are a ranking and a rank in it, which is 0 for the largest term.
  kth, argkth,
  /// The operands are the first index, the one past the last, and the term. A ranking has no value of its own.
  sum, product, transform, ranking, largest, smallest,
  less, less_equal, equal, not_equal, both, either, opposite
};
// clang-format on

constexpr bool is_reduction(Op op) { return op >= Op::sum && op <= Op::smallest; }
constexpr bool is_rank(Op op) { return op == Op::kth || op == Op::argkth; }
constexpr bool is_comparison(Op op) { return op >= Op::less && op <= Op::not_equal; }
/// A comparison, or the larger or smaller of two values.
constexpr bool compares(Op op) { return is_comparison(op) || (op >= Op::max && op <= Op::fmin); }
constexpr bool is_condition(Op op) { return op >= Op::less; }
constexpr bool is_element(Op op) { return op == Op::input || op == Op::defined; }

using InputSet = std::bitset<limits::arrays>;
using SizeSet = std::bitset<limits::sizes>;

template <std::size_t size>
std::vector<std::size_t> places_in(const std::bitset<size>& set) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < size; ++i) {
    if (set[i]) places.push_back(i);
  }
  return places;
}

/// An atan2 may be the angle of a complex value. Its branch cut then goes by the sign of a zero, unless that
/// value is computed, and so may lie on either side.
enum class Cut : std::uint8_t { none, by_sign, either_side };

/// What a node and its step have in common.
struct Operator {
  Op op = Op::literal;
  std::vector<int> operands;
  /// Which literal, size, index, input or definition. For a reduction, the index that it runs over. For
  /// `stored`, one more than the place of its type in number_types, or 0 for the operation's format.
  int target = 0;
  Span span;
  Function function = Function::sqrt;
  bool integer = false;
  /// Those that it depends on, through intermediates too.
  InputSet inputs;
  Cut cut = Cut::none;
  /// It is one part of a complex quotient, whose divisor is a squared modulus that no sound kernel forms.
  bool divides_complex = false;
};

struct Node : Operator {
  /// It, or something that it depends on, is a number that need not be whole.
  bool follows_real = false;
  /// It is an integer, or comes of integers by a power or of any number by rounding.
  bool whole = false;
  /// Of the widest integer input whose value it is made of.
  int width = 0;
  /// It depends on an `argkth`.
  bool follows_choice = false;
  /// It is the opposite of the condition that `span` shows.
  bool negates_its_text = false;
  /// It is an input's value or an integer, or comes of such without rounding.
  bool verbatim = false;
  /// It contains or gathers a reduction; and it contains one or reads an intermediate that does.
  bool reduces = false;
  bool follows_reduction = false;
  /// What it depends on, through intermediates too.
  IndexSet indices;
  SizeSet sizes;
  std::size_t depth = 1;
  /// How many nodes it would have as a tree, and how many with the intermediates folded in.
  std::size_t weight = 1;
  double folded_weight = 1;

  /// None if no output and no requirement depends on its value.
  int step = -1;
  /// For a ranking: its indices, in an order that all nodes of its step share.
  std::vector<int> indices_in_order;
  /// It asks whether a condition, which was made a number to be given a name, is not 0. Its step is that
  /// condition.
  bool recalls_condition = false;
  /// A reduction whose terms read values that the reductions inside them read for other terms.
  bool rereads = false;
  /// It is a sum, with any factors and addends that it takes in through the operands in `takes_in`.
  bool gathers = false;
  std::bitset<3> takes_in;
  /// For a sum whose term has several addends: the sum of each. They add nothing to its value.
  std::vector<int> parts;
  /// It is a sum that a matrix unit can compute, or the multiplication in one.
  bool is_matrix_product = false;
  bool multiplies_operands = false;
  /// Several nodes of a complex expression may read it.
  bool is_shared = false;
  /// Where its value is kept, if it does not depend on every index around it.
  int memo = -1;
  /// Where a reduction keeps its state, if only its end moves with some index, as in a prefix sum.
  int running = -1;
  /// If it has a memo or is a definition: the indices that its value depends on. And those that its running
  /// state does.
  std::vector<int> key;
  std::vector<int> running_key;
  /// For a sum of inputs' values or of their products, read at fixed strides: the one or two elements.
  std::vector<int> strided;
  /// For another sum of products, if one factor is such an element.
  struct Weighted {
    int weight = 0;
    int element = 0;
  };
  std::optional<Weighted> weighted;
};

/// One value, for any values of its indices. The screen and the probes run an elementwise formula's steps.
/// Only a literal, a size, an input and `stored` keep their target. `defined` remains only for a read at a
/// computed position, and has the value that is read as its last operand.
struct Step : Operator {
  bool reaches_output = false;
  /// A sum whose terms a kernel may scale, so that none is exact: a norm's, or one of `extreme` products.
  bool scaled = false;
  /// A mean's sum or a variance's, which a kernel may update in one pass, rounding even at a term of zero.
  bool one_pass = false;
  /// The x of log1p(exp(x)) or log(1 + exp(x)).
  std::optional<int> softplus_of;

  bool calls(Function wanted) const { return op == Op::function && function == wanted; }
};

struct Literal {
  /// Digits, "pi", "inf" or "nan".
  std::string text;
  Fast value;
};

/// Indices that run from 0 to their extents.
struct Loops {
  std::vector<int> indices;
  std::vector<int> extents;
};

struct Definition {
  std::string name;
  Loops loops;
  int root = 0;
  /// If it has both parts of a complex array: the definition of the real one, which the other follows.
  std::optional<int> real_part;
};

struct Requirement {
  Loops loops;
  int condition = 0;
  /// The elements that bare names stand for. Where one holds a value of `also`, the condition is waived.
  std::vector<int> items;
  /// It reads an array, and is no bound and no pin.
  bool general = false;
};

/// A requirement that is a comparison between an input and a limit that only the sizes decide.
struct Limit {
  enum class Kind { lower, upper, least_magnitude, most_magnitude, pin };
  Kind kind = Kind::lower;
  bool strict = false;
  std::size_t array = 0;
  int element = 0;
  int limit = 0;
  /// The side of an `or` on which alone it holds.
  std::optional<std::size_t> side;
  Aspect aspect = Aspect::whole;
};

struct Program {
  Source source;
  std::vector<std::string> sizes;
  std::vector<Array> arrays;
  /// For each array.
  std::vector<std::vector<int>> extents;
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> outputs;
  std::vector<std::size_t> components;
  /// For each output.
  std::vector<int> output_definitions;

  std::vector<Node> nodes;
  std::vector<Step> steps;
  /// The steps of the requirements and the outputs, in the order of the text.
  std::vector<int> roots;
  std::vector<Literal> literals;
  std::vector<Definition> definitions;
  std::vector<Requirement> requirements;
  std::vector<Limit> limits;
  std::vector<Condition> conditions;
  /// For each condition.
  std::vector<Requirement> condition_tests;
  /// For each condition that is a side: those of its parts that read no array.
  std::vector<std::vector<Requirement>> size_links;
  int indices = 0;
  int memos = 0;
  int runnings = 0;

  Measure measure = Measure::derived;
  std::optional<double> budget;
  std::optional<double> floor;
  Precision precision;
  bool elementwise = false;
  std::optional<std::size_t> item_size;
  SizeSet repeating;
  bool admits_nan = false;
  bool integer_outputs = false;
  bool has_given_outputs = false;
  std::vector<Ensured> ensured;

  /// These two are set before it is checked. The second is for the formula of an Ensured, which declares only
  /// inputs.
  std::vector<std::string> transposed;
  bool outputs_are_unread = false;

  const Array& input(int place) const { return arrays[inputs[place]]; }
  const Definition& output(std::size_t place) const { return definitions[output_definitions.at(place)]; }
  const std::vector<int>& extents_of(const Node& element) const {
    return element.op == Op::input ? extents[inputs[element.target]]
                                   : definitions[element.target].loops.extents;
  }
  int root_of(int read) const { return definitions[nodes[read].target].root; }
  /// The step itself, or the intermediate of which it reads a computed position.
  const Step& value_of(int step) const {
    return steps[step].op == Op::defined ? value_of(steps[step].operands.back()) : steps[step];
  }
  int output_step(int definition) const { return nodes[definitions[definition].root].step; }
  /// A number that stands for a condition shares its text with the test that it is not 0.
  std::string text_of(const Step& step) const {
    const std::string text = source.excerpt(step.span);
    const bool is_implied = step.op == Op::not_equal && text == text_of(steps[step.operands[0]]);
    return is_implied ? text + " != 0" : text;
  }
  /// Of an input's step, among Formula::components().
  std::size_t component_of(const Step& read) const {
    if (!input(read.target).is_complex || is_literal(read.operands.back(), "0")) return read.target;
    return std::find(components.begin() + std::ssize(inputs), components.end(), read.target) -
           components.begin();
  }
  bool is_literal(int step, std::string_view text) const {
    return steps[step].op == Op::literal && literals[steps[step].target].text == text;
  }
};

/// What the term of an Op::transform stands for. That term is never evaluated. It is written as
/// hypot(re, im) + (frequency + choice), so that every pass sees what the transform depends on.
struct Transform {
  Transform(const Program& program, const Node& node) {
    const Node& term = program.nodes[node.operands[2]];
    const Node& wanted = program.nodes[term.operands[1]];
    const auto choice =
        static_cast<int>(program.literals[program.nodes[wanted.operands[1]].target].value.high);
    values = term.operands[0];
    frequency = wanted.operands[0];
    part = choice % 2;
    is_inverse = choice >= 2;
  }

  /// Its operands are the two parts of what is transformed.
  int values = 0;
  int frequency = 0;
  int part = 0;
  bool is_inverse = false;
};

/// An operation on these operands in double arithmetic, for what only guides a search or an estimate.
double plain_value(const Operator& step, double a, double b = 0, double c = 0);

}  // namespace ulpgate::formula
