// The walker's values and conditions.
#pragma once

#include <ulpgate/reference/formula/evaluate/spread.hpp>
#include <ulpgate/reference/formula/evaluate/walker.hpp>

namespace ulpgate::formula {

template <class Number>
Cell<Number> Walker<Number>::value(int node) {
  const Node& known = nodes_[node];
  if (known.op == Op::input && !known.follows_choice) return input(known);
  Bounded cell = noting_ties([&] { return known.memo >= 0 ? remembered(known) : computed(known); });
  if (observer_ != nullptr) [[unlikely]] {
    observe(known, cell);
  }
  return cell;
}

template <class Number>
void Walker<Number>::observe(const Node& node, const Bounded& cell) const {
  if (observer_ == nullptr) return;
  // What this level cannot tell may have any size.
  if (!cell.value.known()) observer_->saw(node, Rough{infinity}, {});
  if (cell.value.is_finite()) observer_->saw(node, cell.size(), cell.bound);
}

template <class Number>
void Walker<Number>::observe(const Node& node, const Bounded& left, const Bounded& right) const {
  if (observer_ != nullptr && left.value.is_finite() && right.value.is_finite())
    observer_->compared(node, left.value.rough(), right.value.rough(), (left.value - right.value).rough());
}

// The quotient or the remainder of integers that inputs give, which may have more bits than an index.
template <class Number>
Cell<Number> Walker<Number>::divided_whole(const Node& node) {
  const Number a = value(node.operands[0]).value;
  const Number b = value(node.operands[1]).value;
  const std::optional<Whole> dividend = whole_of(a.narrow());
  const std::optional<Whole> divisor = whole_of(b.narrow());
  if (dividend && divisor) {
    const Fast result = fast_of(divided_down(program_, node, *dividend, *divisor));
    return {arithmetic_.number(result.high) + arithmetic_.number(result.low)};
  }
  if constexpr (std::is_same_v<Number, Fast>) {
    return {a.is_nan() || b.is_nan() ? Fast{not_a_number} : Fast::unknown()};
  } else {
    return {divided_down(a, b, node.op == Op::modulo)};
  }
}

template <class Number>
Cell<Number> Walker<Number>::on_integers(const Node& node) {
  const Bounded a = value(node.operands[0]);
  const Bounded b = node.operands.size() > 1 ? value(node.operands[1]) : Bounded();
  Bounded result{node.operands.size() > 1 ? apply(node.function, a.value, b.value)
                                          : apply(node.function, a.value)};
  if (!arithmetic_.derives() || !result.value.is_finite()) return result;
  // Where a kernel may have another integer, it may have any bits.
  if ((a.is_tied && !a.bound.is_zero()) || (b.is_tied && !b.bound.is_zero())) result.bound = {infinity};
  const std::optional<Code>& code = facts_of(node.function).code;
  if (!code || Rough{1} < arithmetic_.unit * Rough{scaled(2, code->fraction_bits)})
    arithmetic_.round(result, !code);
  return result;
}

/// Infinite for a plain `stored` where the operation's format is the compute format, since that is no store.
inline double largest_to_store(const Node& stored, const Rounding& rounding) {
  if (stored.target > 0) return number_types[stored.target - 1].largest;
  if (rounding.stored.unit <= rounding.unit) return infinity;
  for (const NumberType& type : number_types) {
    if (type.floating && type.epsilon == 2 * rounding.stored.unit) return type.largest;
  }
  return infinity;
}

template <class Number>
Cell<Number> Walker<Number>::stored(const Node& node) {
  Bounded cell = value(node.operands[0]);
  const Grid grid = arguments_.rounding.grid_of_store(node.target);
  // In a plain `stored`, as a norm has, a bound that has lost all digits does not excuse NaN.
  const auto reach = [&] {
    return cell.size() + (node.target > 0 ? cell.bound : std::min(cell.bound, cell.size()));
  };
  if (const double largest = largest_to_store(node, arguments_.rounding);
      largest < infinity && cell.value.is_finite() &&
      Rough::of(largest) * Rough{1 + grid.unit / 2} < reach()) {
    using enum Rounding::Overflow;
    const Rounding::Overflow overflow = arguments_.rounding.overflow;
    const double sign = cell.value.negative() ? -1 : 1;
    if (overflow == is_infinite) return {arithmetic_.number(sign * infinity)};
    if (overflow == saturates && Rough::of(largest) < cell.size())
      cell = {arithmetic_.number(sign * largest), cell.bound};
    if (overflow == is_undefined && !program_.admits_nan) return {arithmetic_.number(not_a_number)};
    if (overflow == is_undefined) cell.bound = {infinity};
  }
  return stored(std::move(cell), grid);
}

template <class Number>
Cell<Number> Walker<Number>::computed(const Node& node) {
  if (node.gathers) {
    Terms terms;
    Bounded cell = gathered(node, terms);
    if (observer_ != nullptr) observer_->saw(node, terms.total, {});
    const bool exact = node.integer && arithmetic_.exact_integers;
    if (cell.value.is_finite() && !exact)
      cell.bound += terms.allowance(Rough::of(arguments_.rounding.sums.unit));
    return cell;
  }
  const auto operand = [&](int i) { return value(node.operands[i]); };
  switch (node.op) {
    case Op::literal: return literal(node.target);
    case Op::defined: return defined(node);
    case Op::negate: return arithmetic_.negate(operand(0));
    case Op::abs: {
      Bounded cell = operand(0);
      cell.either_zero = false;
      return cell.value.negative() ? arithmetic_.negate(cell) : cell;
    }
    case Op::square: {
      const Bounded base = operand(0);
      return arithmetic_.multiply(base, base, node.integer);
    }
    case Op::input: return input(node);
    case Op::stored: return stored(node);
    case Op::function: return facts_of(node.function).on_integers ? on_integers(node) : function(node);
    case Op::kth:
    case Op::argkth: return at_rank(node);
    case Op::add: return arithmetic_.add(operand(0), operand(1), node.integer);
    case Op::subtract: return arithmetic_.add(operand(0), arithmetic_.negate(operand(1)), node.integer);
    case Op::multiply: {
      const auto factor = [&](int i) { return stored(operand(i), grid_of_factor(node, node.operands[i])); };
      return node.multiplies_operands ? arithmetic_.multiply(factor(0), factor(1), false)
                                      : arithmetic_.multiply(operand(0), operand(1), node.integer);
    }
    case Op::divide: return arithmetic_.divide(operand(0), operand(1));
    case Op::max:
    case Op::min:
    case Op::fmax:
    case Op::fmin: {
      const Bounded a = operand(0);
      const Bounded b = operand(1);
      observe(node, a, b);
      return extreme(node.op, a, b);
    }
    case Op::quotient:
    case Op::modulo: return divided_whole(node);
    case Op::choose: return choose(node);
    case Op::transform: return transformed(node);
    case Op::product:
    case Op::largest:
    case Op::smallest: return reduce(node).cell;
    default: break;
  }
  // A size or an index.
  return {arithmetic_.number(static_cast<double>(index(static_cast<int>(&node - nodes_))))};
}

template <class Number>
Cell<Number> Walker<Number>::literal(int place) {
  std::optional<Bounded>& cell = literals_[place];
  if (cell) return *cell;
  const Literal& known = program_.literals[place];
  if constexpr (std::is_same_v<Number, Fast>) {
    cell = {known.value};
  } else {
    cell = {Number::parse(known.text, arithmetic_.bits)};
  }
  const Rough rounding = arithmetic_.unit * cell->size();
  const double lowest_bit = known.value.lowest_bit();
  const bool held = lowest_bit > -infinity &&
                    (rounding < Rough::two_to(lowest_bit) || (arithmetic_.exact_integers && lowest_bit >= 0));
  if (known.value.is_finite() && !held) cell->bound = rounding;
  return *cell;
}

template <class Number>
Cell<Number> Walker<Number>::input(const Node& node) {
  const std::size_t offset = offset_in_input(node);
  const double x = arguments_.inputs[node.target][offset];
  if (!arguments_.remainders(node.target).empty())
    return {arithmetic_.number(x) + arithmetic_.number(arguments_.remainders(node.target)[offset])};
  if (std::isfinite(x)) return {arithmetic_.number(x), input_units_[node.target] * Rough::of(std::abs(x))};
  if (std::isinf(x)) return {arithmetic_.number(x)};
  constexpr std::uint64_t quiet_bit = std::uint64_t{1} << 51U;
  return {.value = arithmetic_.number(std::copysign(not_a_number, x)),
          .signals = arguments_.rounding.signalling_nans_spread &&
                     (std::bit_cast<std::uint64_t>(x) & quiet_bit) == 0};
}

// A store that keeps all digits is there only to say where the kernel may overflow.
template <class Number>
bool Walker<Number>::is_verbatim(const Node& node) const {
  return node.verbatim || (node.op == Op::stored && node.target > 0 &&
                           number_types[node.target - 1].epsilon / 2 <= arguments_.rounding.unit &&
                           nodes_[node.operands[0]].verbatim);
}

template <class Number>
Cell<Number> Walker<Number>::function(const Node& node) {
  const FunctionFacts& facts = facts_of(node.function);
  const bool stepped = facts.stepped;
  const auto argument = [&](int place) {
    Bounded cell = value(place);
    // A step is a comparison, and inputs are compared exactly.
    if (stepped && is_verbatim(nodes_[place])) cell.bound = {};
    if (stepped && takes_ties_) cell.value = cell.value.centre();
    return cell;
  };
  const Bounded a = argument(node.operands[0]);
  Bounded result;
  if (facts.arguments == 2) {
    const Bounded b = argument(node.operands[1]);
    // pow(NaN, 0) is 1, but the power of what is undefined stays so.
    if ((!program_.admits_nan && (a.value.is_nan() || b.value.is_nan())) ||
        (facts.on_nan != OnNan::copies && (a.signals || b.signals)))
      return {arithmetic_.number(not_a_number)};
    result.value = apply(node.function, a.value, b.value);
    if (!arithmetic_.derives() || !result.value.is_finite()) return result;
    Spread<Number> spread(arithmetic_, node.function, result);
    if (node.cut == Cut::none) {
      spread.through(a, b);
    } else if (spread.through_angle(a, b, node.cut == Cut::either_side)) {
      result.is_tied = true;
      return result;
    }
  } else {
    result.value = apply(node.function, a.value);
    // A wave that dies away has no last sign.
    result.either_zero =
        a.either_zero || (a.value.is_infinite() && (facts.wave == Wave::bessel || facts.wave == Wave::airy));
    if (!arithmetic_.derives() || !result.value.is_finite()) return result;
    Spread<Number>(arithmetic_, node.function, result).through(a);
  }
  const bool may_jump = facts.arguments == 1 ? !result.bound.is_zero() : result.is_wide();
  result.is_tied = stepped && may_jump;
  if (!stepped || facts.arguments == 2) arithmetic_.round(result, node.integer);
  return result;
}

template <class Number>
Cell<Number> Walker<Number>::extreme(Op op, const Bounded& a, const Bounded& b) const {
  if (a.value.is_nan() || b.value.is_nan()) {
    if (a.signals || b.signals) return {arithmetic_.number(not_a_number)};
    // C's fmax and fmin take a NaN for missing data. The others pass it on.
    const bool skips = program_.admits_nan && (op == Op::fmax || op == Op::fmin);
    return a.value.is_nan() == skips ? b : a;
  }
  return arithmetic_.extreme(op == Op::max || op == Op::fmax || op == Op::largest, a, b);
}

template <class Number>
Cell<Number> Walker<Number>::stored(Bounded cell, Grid grid) const {
  if (!arithmetic_.derives() || !cell.value.is_finite() || grid.smallest == 0) return cell;
  const Rough reach = cell.size() + cell.bound;
  // Among the subnormal numbers it moves by half their spacing, but never further than to 0.
  const Rough underflow = std::min(reach, Rough::of(grid.smallest) * Rough{0.5});
  cell.bound += std::max(Rough::of(grid.unit) * reach, underflow);
  cell.least = {};
  return cell;
}

template <class Number>
Narrowing Walker<Number>::narrowing_of(const Node& factor) const {
  const Rounding& rounding = arguments_.rounding;
  const Step& step = program_.value_of(factor.step);
  if (rounding.operands.unit == 0 ||
      (step.op == Op::input && (rounding.inputs_that_fit >> step.target & 1) != 0))
    return Narrowing::none;
  return step.op == Op::stored && rounding.grid_of_store(step.target).unit >= rounding.operands.unit
             ? Narrowing::done
             : Narrowing::needed;
}

template <class Number>
Grid Walker<Number>::grid_of_factor(const Node& product, int factor) const {
  const bool rounds = product.multiplies_operands && narrowing_of(nodes_[factor]) == Narrowing::needed;
  return rounds ? arguments_.rounding.operands : Grid();
}

template <class Number>
Cell<Number> Walker<Number>::choose(const Node& node) {
  const Truth condition = truth(node.operands[0]);
  if (condition.answer == Answer::unknown) return {Number::unknown()};
  if (condition.answer == Answer::undefined) return {arithmetic_.number(not_a_number)};
  const bool first = condition.answer == Answer::yes;
  Bounded result = value(node.operands[first ? 1 : 2]);
  if (!condition.either || !result.value.is_finite()) return result;
  const Bounded other = value(node.operands[first ? 2 : 1]);
  if (!other.value.known()) return {Number::unknown()};
  // A branch that has no finite value here is one that the condition guards against.
  if (!other.value.is_finite()) return result;
  result.bound = std::max(result.bound, abs((other.value - result.value).rough()) + other.bound);
  result.least = {};
  result.is_tied = true;
  return result;
}

template <class Number>
typename Walker<Number>::Truth Walker<Number>::truth(int node) {
  const Node& known = nodes_[node];
  if (is_comparison(known.op)) return compare(known);
  const auto is_decided = [](Truth t) { return t.answer == Answer::yes || t.answer == Answer::no; };
  const Truth a = truth(known.operands[0]);
  if (!is_decided(a)) return a;
  if (known.op == Op::opposite) return {a.answer == Answer::yes ? Answer::no : Answer::yes, a.either};
  // This answer of one operand decides the whole, and the other is then not read: it may guard an index.
  const Answer deciding = known.op == Op::both ? Answer::no : Answer::yes;
  if (a.answer == deciding && !a.either) return a;
  const Truth b = truth(known.operands[1]);
  if (!is_decided(b) || (b.answer == deciding && !b.either)) return b;
  return {a.answer == deciding ? deciding : b.answer, a.either || b.either};
}

template <class Number>
typename Walker<Number>::Truth Walker<Number>::compare(const Node& node) {
  const Node& left = nodes_[node.operands[0]];
  const Node& right = nodes_[node.operands[1]];
  Order side = Order::unknown;
  bool either = false;
  if (!node.follows_real && node.inputs.none()) {
    const Index a = index(node.operands[0]);
    const Index b = index(node.operands[1]);
    side = order(static_cast<double>(a - b), 0.0);
  } else {
    Bounded a = value(node.operands[0]);
    Bounded b = value(node.operands[1]);
    if (!node.recalls_condition) observe(node, a, b);
    side = order(a.value, b.value);
    if (is_verbatim(left)) a.bound = {};
    if (is_verbatim(right)) b.bound = {};
    const bool finite = a.value.is_finite() && b.value.is_finite();
    if (side == Order::unknown && takes_ties_ && finite) side = Order::equal;
    const Rough reach = a.bound + b.bound;
    const bool apart = b.size() + b.bound < a.least || a.size() + a.bound < b.least;
    either = finite && !reach.is_zero() && !apart && abs((a.value - b.value).rough()) <= reach;
  }
  if (side == Order::unknown) return {Answer::unknown};
  if (side == Order::unordered && !program_.admits_nan) return {Answer::undefined};
  // With a NaN, only != is true.
  bool holds = side == Order::less;
  if (node.op == Op::less_equal) holds = side == Order::less || side == Order::equal;
  if (node.op == Op::equal) holds = side == Order::equal;
  if (node.op == Op::not_equal) holds = side != Order::equal;
  return {holds ? Answer::yes : Answer::no, either};
}

}  // namespace ulpgate::formula
