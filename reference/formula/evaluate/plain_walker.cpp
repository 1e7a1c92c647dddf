// Evaluates a formula as it is written, with sequential sums. It also makes the errors of the other methods
// that the bound admits: a sum that starts from its addend, and a mean that is updated as it goes.
#include <ulpgate/reference/formula/evaluate/plain_walker.hpp>

#include <numbers>
#include <ulpgate/reference/formula/evaluate/walker_places-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_ranks-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_sums-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_transforms-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_values-inl.hpp>

namespace ulpgate::formula {
namespace {

constexpr std::size_t most_kept = 1 << 14;
constexpr double work_of_a_term_in_a_run = 0.25;
constexpr double unit_of_f32 = 0x1p-24;

std::uint64_t site_of(const Node& node) {
  return node.op == Op::input ? ~static_cast<std::uint64_t>(node.target)
                              : static_cast<std::uint64_t>(node.step);
}

// What `result` loses if the terms of `sum` are added to `start` one by one.
void start_from(const Plain& start, const Plain& sum, double unit, std::uint64_t site, Plain& result) {
  const double size = scaled(std::abs(start.value), start.exponent - result.exponent);
  const double total = scaled(sum.total, sum.exponent - result.exponent);
  if (!std::isfinite(size + total)) return;
  result.scatter(std::min(total, unit * size * std::sqrt(sum.terms)),
                 site ^ std::bit_cast<std::uint64_t>(result.value));
  // Small terms are all lost alike, in every value.
  if (size > total) result.scatter(std::copysign(std::min(total, unit * size * sum.terms), sum.value), site);
}

}  // namespace

PlainWalker::PlainWalker(Walker<Fast>& walker)
    : walker_(walker),
      program_(walker.program_),
      rounding_(walker.arguments_.rounding),
      kept_(program_.nodes.size()) {}

std::optional<PlainErrors> PlainWalker::errors_at(const Definition& definition, std::size_t offset) {
  walker_.move_to(definition.loops, offset);
  const Plain result = value(definition.root);
  return std::isfinite(result.value) ? std::optional(result.to_errors()) : std::nullopt;
}

Plain PlainWalker::value(int place) {
  return program_.nodes[place].memo >= 0 ? kept(place) : computed(place);
}

Plain PlainWalker::kept(int place) {
  const Node& node = program_.nodes[place];
  // A running mean changes what is computed from it, but no sum.
  std::uint64_t key = is_reduction(node.op) || node.gathers ? 0 : std::bit_cast<std::uint64_t>(updates_);
  for (const int index : node.key) key = key * 0x9e3779b97f4a7c15U + walker_.indices_[index] + 1;
  Kept& own = kept_[place];
  if (own.last_key == key) return own.last;
  const auto found = own.earlier.find(key);
  const Plain result = found != own.earlier.end() ? found->second : computed(place);
  if (node.follows_reduction && own.earlier.size() < most_kept) own.earlier.try_emplace(key, result);
  own.last_key = key;
  return own.last = result;
}

Plain PlainWalker::defined(const Node& read) {
  const Definition& definition = program_.definitions[read.target];
  std::array<std::int64_t, limits::axes> at{};
  for (std::size_t axis = 0; axis < read.operands.size(); ++axis)
    at[axis] = walker_.index(read.operands[axis]);
  for (std::size_t axis = 0; axis < read.operands.size(); ++axis)
    walker_.indices_[definition.loops.indices[axis]] = at[axis];
  return kept(definition.root);
}

Plain PlainWalker::exact(int place) {
  const Cell<Fast> cell = walker_.value(place);
  if (!cell.value.known() || cell.is_tied) return {not_a_number};
  Plain result = Plain::of(cell.value.rough());
  if (!cell.bound.is_zero() || (program_.nodes[place].integer && Rough{1 / rounding_.unit} < cell.size()))
    result.round({rounding_.unit}, site_of(program_.nodes[place]));
  return result;
}

Plain PlainWalker::computed(int place) {
  const Node& node = program_.nodes[place];
  ++work_;
  // A kernel may scale the terms of a sum of integers first.
  if ((node.integer && !node.gathers) || node.op == Op::literal || node.op == Op::input ||
      (node.op == Op::function && facts_of(node.function).stepped && node.operands.size() == 1))
    return exact(place);
  if (node.op == Op::defined) return defined(node);
  // Only a sum that the node takes in hands on its terms.
  const auto operand = [&](int i) {
    Plain result = value(node.operands[i]);
    if (!node.takes_in[i]) result.terms = result.total = 0;
    return result;
  };
  Plain result;
  switch (node.op) {
    case Op::negate: return -operand(0);
    case Op::abs: result = operand(0); return larger_of(result, -result);
    case Op::max:
    case Op::fmax: return larger_of(operand(0), operand(1));
    case Op::min:
    case Op::fmin: return -larger_of(-operand(0), -operand(1));
    case Op::stored:
      result = operand(0);
      result.round(rounding_.grid_of_store(node.target), site_of(node));
      return result;
    case Op::choose: {
      const auto [answer, either] = walker_.truth(node.operands[0]);
      if (either || (answer != Answer::yes && answer != Answer::no)) return {not_a_number};
      return operand(answer == Answer::yes ? 1 : 2);
    }
    case Op::kth: {
      const auto [ranking, key, rank] = walker_.ranked_for(node);
      if (ranking->state != Ranking::State::known) return {not_a_number};
      const Node& ranked = program_.nodes[node.operands[0]];
      walker_.indices_[ranked.target] = ranking->position_at(rank);
      result = value(ranked.operands[2]);
      result.terms = result.total = 0;
      return result;
    }
    case Op::square:
      result = operand(0);
      result = result * result;
      break;
    case Op::multiply:
      result = node.multiplies_operands ? operand_of_product(node, 0) * operand_of_product(node, 1)
                                        : operand(0) * operand(1);
      break;
    case Op::divide: {
      Plain divisor = operand(1);
      // A kernel may multiply by its reciprocal, rounded once for all values.
      if (program_.nodes[node.operands[1]].inputs.none()) divisor.round({rounding_.unit}, ~site_of(node));
      result = operand(0) / divisor;
      break;
    }
    case Op::function:
      result = apply(node.function, operand(0), node.operands.size() > 1 ? operand(1) : Plain());
      break;
    case Op::add:
    case Op::subtract: result = added(node); break;
    case Op::sum: result = reduced(node); break;
    case Op::transform: return transformed(node);
    default: return reduced(node);
  }
  result.round({rounding_.unit}, site_of(node));
  return result;
}

Plain PlainWalker::operand_of_product(const Node& product, int side) {
  const Node& factor = program_.nodes[product.operands[side]];
  Plain result = value(product.operands[side]);
  result.terms = result.total = 0;
  const Narrowing narrowing = walker_.narrowing_of(factor);
  if (narrowing == Narrowing::needed) result.round(rounding_.operands, ~site_of(factor));
  if (narrowing != Narrowing::none)
    result.truncate(rounding_.operands, (product.follows_reduction ? 2 : 0) + side);
  return result;
}

Plain PlainWalker::added(const Node& node) {
  std::array sides{value(node.operands[0]), value(node.operands[1])};
  if (node.op == Op::subtract) sides[1] = -sides[1];
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (node.takes_in[side]) continue;
    sides[side].terms = 0;
    sides[side].total = node.gathers ? std::abs(sides[side].value) : 0;
  }
  Plain result = sides[0] + sides[1];
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const Plain& own = sides[side];
    if (node.takes_in[side])
      start_from(sides[1 - side], own, rounding_.sums.unit, site_of(node) + side, result);
    const bool is_mean = program_.nodes[node.operands[side]].follows_reduction &&
                         !program_.nodes[node.operands[1 - side]].follows_reduction;
    if (updates_ > 0 && is_mean && node.op == Op::subtract && std::isfinite(own.value)) {
      result.scatter(
          rounding_.sums.unit * updates_ * scaled(std::abs(own.value), own.exponent - result.exponent),
          std::bit_cast<std::uint64_t>(result.value));
    }
  }
  return result;
}

Plain PlainWalker::reduced(const Node& node) {
  const std::int64_t first = walker_.index(node.operands[0]);
  const std::int64_t end = std::max(first, walker_.index(node.operands[1]));
  const bool is_updated = node.op == Op::sum && program_.steps[node.step].one_pass;
  const double outside =
      std::exchange(updates_, is_updated ? std::sqrt(static_cast<double>(end - first)) : 0);
  Plain result{node.op == Op::product ? 1 : -infinity};
  if (node.op == Op::sum) result = summed(node);
  for (const int part : node.parts) result.err_as_much_as(summed(program_.nodes[part]));
  for (std::int64_t position = first; position < end && node.op != Op::sum; ++position) {
    walker_.indices_[node.target] = position;
    const Plain term = value(node.operands[2]);
    if (node.op == Op::product) {
      result = result * term;
      result.round({rounding_.unit}, site_of(node));
    } else {
      result = larger_of(result, node.op == Op::largest ? term : -term);
    }
  }
  updates_ = outside;
  return node.op == Op::smallest ? -result : result;
}

// A transform spreads every error evenly over its values, so its own and its inputs' have a closed form.
Plain PlainWalker::transformed(const Node& node) {
  const Cell<Fast> cell = walker_.transformed(node);
  if (!cell.value.is_finite()) return {not_a_number};
  if (!walker_.spectrum_of(node).carried_spread) {
    const Rough carried = spread_of_terms(node);
    walker_.spectrum_of(node).carried_spread = carried;
  }
  const Spectrum& spectrum = walker_.spectrum_of(node);
  if (spectrum.carried_spread->is_infinite()) return {not_a_number};
  Plain result = Plain::of(cell.value.rough());
  const std::uint64_t key = site_of(node) ^ std::bit_cast<std::uint64_t>(result.value);
  // Rounded roots of unity make all values too large or too small alike.
  result.scatter(spectrum.gain_error(rounding_.unit) * result.value, Transform(program_, node).values);
  for (const auto& [spread, salt] :
       {std::pair(spectrum.spread(rounding_.unit), 0U), {*spectrum.carried_spread, 1U}}) {
    Plain noise{0, spread.exponent};
    noise.scatter(std::numbers::sqrt3 * spread.leading, key + salt);
    result = result + noise;
  }
  return result;
}

// What the errors of a transform's computed inputs make of one part. Infinite if they cannot be followed.
Rough PlainWalker::spread_of_terms(const Node& node) {
  Rough squares;
  for (const int part : program_.nodes[Transform(program_, node).values].operands) {
    const bool is_computed = program_.nodes[part].op != Op::input && program_.nodes[part].op != Op::literal;
    for (std::int64_t position = is_computed ? walker_.index(node.operands[1]) : 0; position-- > 0;) {
      walker_.indices_[node.target] = position;
      const Plain term = value(part);
      if (!std::isfinite(term.value)) return {infinity};
      // The largest of the runs is about twice their root mean square.
      const Rough error = Rough::of(term.largest_error() / 2, term.exponent);
      squares += error * error;
    }
  }
  return apply(Function::sqrt, Fast::of(squares * Rough{0.5})).rough();
}

Plain PlainWalker::summed(const Node& node) {
  PlainSum sum(rounding_.sums, node.is_matrix_product ? rounding_.core : TensorCore(), site_of(node));
  add_terms(node, sum);
  // Sparse inputs keep the bound of such a sum sharp at any length, so its spread can afford every order.
  return sum.finish(!program_.nodes[node.operands[2]].follows_reduction &&
                    !program_.steps[node.step].one_pass);
}

void PlainWalker::add_terms(const Node& node, PlainSum& sum) {
  const std::int64_t first = walker_.index(node.operands[0]);
  const std::int64_t end = walker_.index(node.operands[1]);
  if (end <= first || add_runs(node, first, end, sum)) return;
  const Node& inner = program_.nodes[node.operands[2]];
  for (std::int64_t position = first; position < end; ++position) {
    walker_.indices_[node.target] = position;
    if (inner.op == Op::sum && node.takes_in[2]) {
      add_terms(inner, sum);
      continue;
    }
    Plain term = value(node.operands[2]);
    if (!node.takes_in[2]) term.terms = 0;
    if (inner.integer) term.round({2 * rounding_.unit}, ~site_of(inner));
    sum.add(term);
  }
}

// Where no narrow format rounds them, the errors of inputs and of their products have a closed form.
bool PlainWalker::add_runs(const Node& node, std::int64_t first, std::int64_t end, PlainSum& sum) {
  const auto is_narrowed = [&](int element) {
    return node.is_matrix_product && walker_.narrowing_of(program_.nodes[element]) != Narrowing::none;
  };
  if (node.strided.empty() || rounding_.unit > unit_of_f32 || std::ranges::any_of(node.strided, is_narrowed))
    return false;
  const std::optional<std::array<Run, 2>> runs = walker_.runs_of(node, first, end);
  if (!runs) return false;
  std::array<double, 2> least{};
  double roundings = static_cast<double>(node.strided.size()) - 1;
  for (std::size_t i = 0; i < node.strided.size(); ++i) {
    const int input = program_.nodes[node.strided[i]].target;
    least[i] = rounding_.least_normal[input];
    roundings += walker_.input_units_[input].is_zero() ? 0 : 1;
  }
  sum.scatter_terms(std::sqrt(roundings) * rounding_.unit);
  for (std::int64_t i = 0; i < end - first; ++i) {
    const double a = (*runs)[0].first[i * (*runs)[0].stride];
    const double b = (*runs)[1].first[i * (*runs)[1].stride];
    sum.add(a * b, std::max(std::abs(a), least[0]) * std::max(std::abs(b), least[1]));
  }
  work_ += work_of_a_term_in_a_run * static_cast<double>(end - first);
  return true;
}

}  // namespace ulpgate::formula
