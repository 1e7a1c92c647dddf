// One evaluation serves the whole call, unless the formula has no size and so knows nothing of items.
#include <ulpgate/engine/formula/call_values.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/core/long_work.hpp>

namespace ulpgate::derived {
namespace {

constexpr std::size_t most_at_once = 512;

}  // namespace

CallValues::CallValues(const Signature& signature, const Call& call, const formula::Rounding& rounding,
                       std::optional<Move> move)
    : signature_(signature), call_(call), rounding_(rounding), move_(move) {
  for (const ArraySpec& output : signature.outputs) {
    const ArrayId id{signature.inputs.size() + parts_.size()};
    parts_.push_back({output.size(call.sizes), call.sample_of(id)});
    result_size_ += parts_.back().judged();
  }
  if (!signature.size_places.empty()) start(signature.call_inputs(call), signature.formula_sizes(call.sizes));
}

void CallValues::start(std::vector<std::span<const double>> inputs, const std::vector<std::size_t>& sizes) {
  if (move_) {
    const std::size_t input = signature_.formula.components()[move_->component];
    const std::span<const double> values = inputs[input];
    moves_.assign(values.size(), 0);
    for (std::size_t i = signature_.part_of(move_->component); i < values.size();
         i += signature_.inputs[input].parts())
      moves_[i] = std::isfinite(values[i]) ? move_->share * values[i] : 0;
    inputs[signature_.inputs.size() + input] = moves_;
  }
  earlier_work_ = plain_work();
  evaluation_.emplace(signature_.formula, sizes, inputs, rounding_,
                      call_.large ? HUGE_VAL : formula::limits::work);
}

formula::Evaluation& CallValues::evaluation_for(Place place) {
  if (!evaluation_ || (signature_.size_places.empty() && place.result != evaluated_item_))
    start(signature_.view_inputs(Item(call_, evaluated_item_ = place.result)), {});
  return *evaluation_;
}

CallValues::Place CallValues::place_of(std::size_t value) const {
  Place place{.result = value / result_size_, .offset = value % result_size_};
  while (place.offset >= parts_[place.part].judged()) place.offset -= parts_[place.part++].judged();
  if (const Part& part = parts_[place.part]; !part.sample.empty()) place.offset = part.sample[place.offset];
  return place;
}

std::size_t CallValues::offset_of(Place place) const {
  return place.offset + (signature_.size_places.empty() ? 0 : place.result * parts_[place.part].size);
}

formula::Value CallValues::at(Place place, int level) {
  return evaluation_for(place).at(signature_.output_places[place.part], offset_of(place), level);
}

formula::Value CallValues::known_at(Place place) {
  formula::Value value = at(place, 0);
  for (int level = 1; std::isinf(value.radius) && level <= formula::top_level; ++level)
    value = at(place, level);
  return value;
}

std::optional<PlainErrors> CallValues::plain_errors(Place place) {
  return evaluation_for(place).plain_errors(signature_.output_places[place.part], offset_of(place));
}

void CallValues::for_each(std::size_t count, const Visitor& visit) {
  if (signature_.size_places.empty()) {
    for (std::size_t value = 0; value < count; ++value) visit(value, place_of(value), at(place_of(value), 0));
    return;
  }
  // A few results at a time, so that their outputs find the intermediates that they share still kept.
  for (std::size_t first = 0, results = count == 0 ? 0 : count / result_size_; first < results;) {
    const std::size_t end = std::min(results, first + std::max<std::size_t>(most_at_once / result_size_, 1));
    for (std::size_t part = 0, start = 0; part < parts_.size(); start += parts_[part++].judged())
      visit_part(part, start, first, end, visit);
    first = end;
  }
}

// The part begins at `start` within a result.
void CallValues::visit_part(std::size_t part, std::size_t start, std::size_t first_result,
                            std::size_t end_result, const Visitor& visit) {
  const Part& judged = parts_[part];
  struct Cursor {
    std::size_t result;
    std::size_t value = 0;
  };
  const auto advance = [&](Cursor& cursor) {
    const Place place{cursor.result, part,
                      judged.sample.empty() ? cursor.value : judged.sample[cursor.value]};
    if (++cursor.value == judged.judged()) cursor = {cursor.result + 1};
    return place;
  };
  Cursor asked{first_result};
  Cursor answered{first_result};
  for (std::size_t left = (end_result - first_result) * judged.judged(); left > 0; left -= offsets_.size()) {
    if (amid_long_work != nullptr) amid_long_work();
    offsets_.resize(std::min(left, most_at_once));
    values_.resize(offsets_.size());
    for (std::size_t& offset : offsets_) offset = offset_of(advance(asked));
    evaluation_for({}).fill(signature_.output_places[part], offsets_, values_);
    for (const formula::Value& value : values_) {
      const std::size_t number = answered.result * result_size_ + start + answered.value;
      visit(number, advance(answered), value);
    }
  }
}

}  // namespace ulpgate::derived
