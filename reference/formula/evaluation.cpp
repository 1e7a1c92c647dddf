// Admits a call by its work, and asks its levels for the values of the outputs.
#include <ulpgate/reference/formula/evaluation.hpp>

#include <fmt/format.h>

#include <numeric>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reference/formula/evaluate/plain_walker.hpp>

namespace ulpgate::formula {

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

Value Evaluation::at(std::size_t output, std::size_t offset, int level) {
  Value value;
  levels_->at(level).fill(formula_.program().output(output), offset, {&value, 1});
  return value;
}

void Evaluation::fill(std::size_t output, std::span<const std::size_t> offsets, std::span<Value> values) {
  levels_->at(0).fill_at(formula_.program().output(output), offsets, values);
}

std::vector<Value> Evaluation::all(std::size_t output, int level) {
  std::vector<Value> values(levels_->positions(formula_.program().output(output).loops.extents));
  std::vector<std::size_t> offsets(values.size());
  std::iota(offsets.begin(), offsets.end(), 0);
  levels_->at(level).fill_at(formula_.program().output(output), offsets, values);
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
