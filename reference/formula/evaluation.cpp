// Admits a call by its work, and asks its levels for the values of the outputs.
#include <ulpgate/reference/formula/evaluation.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reference/formula/evaluate/plain_walker.hpp>

namespace ulpgate::formula {
namespace {

// Gives both parts of a complex value the radius and the bound of the whole. Kernels differ in which part of
// one they make NaN, so such a value is undefined.
void join(Value& re, Value& im, bool is_last_level) {
  // No precision can tell a zero beside a vast part, and the modulus is past the range whatever it is.
  for (const auto& [vast, other] : {std::pair(&re, &im), {&im, &re}}) {
    if (!is_last_level || !std::isinf(vast->high) || vast->radius == infinity || other->radius < infinity)
      continue;
    vast->other_part = infinity;
    *other = {.high = not_a_number, .kind = Class::undefined};
    return;
  }
  const double radius = std::max(re.radius, im.radius);
  const double bound = std::hypot(re.bound, im.bound);
  const bool is_undefined = radius < infinity && (std::isnan(re.high) || std::isnan(im.high));
  for (const auto& [own, other] : {std::pair(&re, &im), {&im, &re}}) {
    own->other_part = other->high;
    own->is_tied |= other->is_tied;
    own->may_be_nan |= other->may_be_nan;
    if (is_undefined) own->kind = Class::undefined;
    if (std::isfinite(own->high)) own->bound = bound;
    if (std::isfinite(own->high) || radius == infinity) own->radius = radius;
  }
}

}  // namespace

Evaluation::Evaluation(const Formula& formula, Sizes sizes, Inputs inputs, const Rounding& rounding,
                       double most_work)
    : formula_(formula), sizes_(sizes.begin(), sizes.end()), inputs_(inputs.begin(), inputs.end()) {
  const double work = formula.work(sizes);
  if (work > most_work) {
    throw InputError(
        formula.program().source.name,
        fmt::format("a call may take at most {:.3g} operations, and this one needs {:.3g}", most_work, work));
  }
  // Where a bound is derived, either side of a tie passes, so it does not matter which is the true one.
  levels_ = std::make_unique<Levels>(
      Arguments{formula.program(), sizes_, inputs_, rounding, nullptr, most_work, rounding.unit > 0});
  levels_->check_inputs();
}

Evaluation::Evaluation(Evaluation&&) noexcept = default;
Evaluation& Evaluation::operator=(Evaluation&&) noexcept = default;
Evaluation::~Evaluation() = default;

void Evaluation::fill_complex(int real_part, std::span<const std::size_t> offsets, std::span<Value> values,
                              int level) {
  std::vector<std::size_t> positions;
  for (const std::size_t offset : offsets) {
    if (positions.empty() || positions.back() != offset / 2) positions.push_back(offset / 2);
  }
  const Program& program = formula_.program();
  // No block can take a function, and what the two parts share is kept only from one value to the next.
  const auto is_costly = [](const Node& node) {
    return node.is_shared && node.op == Op::function && node.step >= 0 && node.function != Function::hypot;
  };
  const std::size_t at_once =
      offsets.size() > 2 && std::ranges::any_of(program.nodes, is_costly) ? 1 : positions.size();
  std::array parts{std::vector<Value>(positions.size()), std::vector<Value>(positions.size())};
  for (std::size_t first = 0; first < positions.size(); first += at_once) {
    for (int part = 0; part < 2; ++part)
      levels_->at(level).fill_at(program.definitions[real_part + part],
                                 std::span(positions).subspan(first, at_once),
                                 std::span(parts[part]).subspan(first, at_once));
  }
  for (std::size_t i = 0; i < positions.size(); ++i) join(parts[0][i], parts[1][i], level == top_level);
  for (std::size_t i = 0, pair = 0; i < offsets.size(); ++i) {
    if (positions[pair] != offsets[i] / 2) ++pair;
    values[i] = parts[offsets[i] % 2][pair];
  }
}

Value Evaluation::at(std::size_t output, std::size_t offset, int level) {
  Value value;
  if (const std::optional<int> real_part = formula_.program().output(output).real_part) {
    fill_complex(*real_part, {&offset, 1}, {&value, 1}, level);
    return value;
  }
  levels_->at(level).fill(formula_.program().output(output), offset, {&value, 1});
  return value;
}

void Evaluation::fill(std::size_t output, std::span<const std::size_t> offsets, std::span<Value> values) {
  if (const std::optional<int> real_part = formula_.program().output(output).real_part)
    return fill_complex(*real_part, offsets, values, 0);
  levels_->at(0).fill_at(formula_.program().output(output), offsets, values);
}

std::vector<Value> Evaluation::all(std::size_t output, int level) {
  std::vector<Value> values(levels_->positions(formula_.program().output(output).loops.extents));
  std::vector<std::size_t> offsets(values.size());
  std::iota(offsets.begin(), offsets.end(), 0);
  if (const std::optional<int> real_part = formula_.program().output(output).real_part) {
    fill_complex(*real_part, offsets, values, level);
  } else {
    levels_->at(level).fill_at(formula_.program().output(output), offsets, values);
  }
  return values;
}

Value Evaluation::chosen_at(std::size_t output, std::size_t offset, std::size_t stage, double got,
                            bool is_one_of_several) {
  if (!choices_) levels_->follow(*(choices_ = std::make_unique<Choices>()));
  const std::optional<ShownChoice>& shows = formula_.arrays()[formula_.outputs()[output]].shows;
  choices_->begin(stage,
                  shows ? std::optional(Choices::Shown{shows->step, got - shows->offset, is_one_of_several})
                        : std::nullopt);
  Value value = at(output, offset, 0);
  for (int level = 1; !value.settled() && level <= top_level; ++level) value = at(output, offset, level);
  return value;
}

std::optional<std::size_t> Evaluation::choose_again() {
  levels_->follow(*choices_);
  return choices_->choose_again();
}

std::optional<PlainErrors> Evaluation::plain_errors(std::size_t output, std::size_t offset) {
  if (!plain_) plain_ = std::make_unique<PlainWalker>(static_cast<Walker<Fast>&>(levels_->at(0)));
  try {
    return plain_->errors_at(formula_.program().output(output), offset);
  } catch (const NoIndex&) {
    return std::nullopt;
  }
}

double Evaluation::plain_work() const { return plain_ ? plain_->work() : 0; }

}  // namespace ulpgate::formula
