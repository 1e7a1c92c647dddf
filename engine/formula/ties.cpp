// One set of choices must explain all values of a result. The outputs that show a choice come first, and fix
// it. A value that then fails by a hidden choice sends the search back to the latest of those.
#include <ulpgate/engine/formula/ties.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate::derived {
namespace {

// Past these, the values that hang on hidden choices are not judged.
constexpr std::size_t most_tries = 128;
constexpr std::size_t most_passes = 4;
constexpr std::size_t spare_values = 2048;
// One or two integers are indices, such as a token's number. They cost little, and few ways lead to them.
constexpr std::size_t most_plain_indices = 2;
constexpr std::size_t most_tries_for_indices = 1 << 14;

/// A value that follows a choice.
struct Stage {
  std::size_t value = 0;
  CallValues::Place place;
  const formula::Array* array = nullptr;
  double got = 0;
  bool has_unlike_repeats = false;

  bool fixes_a_choice() const { return array->shows && !array->shows->follows_another; }
};

std::vector<Stage> stages_of(const Signature& signature, const CallValues& values, std::size_t result,
                             const Given& given) {
  std::vector<Stage> stages;
  for (std::size_t part = 0, first = 0; part < signature.outputs.size(); ++part) {
    const ArrayId id{signature.inputs.size() + part};
    const formula::Array& array = signature.declared_output(part);
    const std::span<const double> got = given.outputs[id];
    for (std::size_t i = 0; i < got.size() && array.follows_choice; ++i) {
      CallValues::Place place = values.place_of(first + i);
      place.result = result;
      stages.push_back({first + i, place, &array, got[i], !same_value(got[i], given.other_end[id][i])});
    }
    first += got.size();
  }
  std::ranges::stable_sort(stages, {}, [](const Stage& stage) {
    return stage.fixes_a_choice() ? 0 : stage.array->shows ? 1 : 2;
  });
  return stages;
}

}  // namespace

std::vector<Wanted> answer_by_choices(const Signature& signature, CallValues& values,
                                      const WantedOf& wanted_of, std::size_t result,
                                      std::span<const Wanted> wanted, const Given& given) {
  const std::vector<Stage> stages = stages_of(signature, values, result, given);
  std::vector answer(wanted.begin(), wanted.end());
  // The ends of unlike repeats are mixed, so no one set of choices need explain them.
  bool searches = std::ranges::none_of(stages, &Stage::has_unlike_repeats);
  const bool are_indices =
      stages.size() <= most_plain_indices &&
      std::ranges::all_of(stages, [](const Stage& stage) { return stage.array->integer; });
  std::size_t tries = 0;
  std::size_t evaluated = 0;
  std::vector<bool> is_hidden(stages.size());
  for (std::size_t at = 0; at < stages.size(); ++evaluated) {
    const Stage& stage = stages[at];
    const formula::Value value = values.chosen_at(stage.place, at, stage.got, stage.has_unlike_repeats);
    Wanted& own = answer[stage.value] = wanted_of(stage.place, value);
    is_hidden[at] = value.is_tied && !stage.fixes_a_choice();
    const Format format = format_named_for(signature.outputs[stage.place.part].element);
    if (searches && is_hidden[at] && !(std::abs(signed_error(format, stage.got, own)) <= given.budget)) {
      ++tries;
      searches = are_indices ? tries <= most_tries_for_indices
                             : tries <= most_tries && evaluated <= most_passes * stages.size() + spare_values;
      if (searches) {
        const std::optional<std::size_t> again = values.choose_again(stage.place);
        // No choices explain it, so it is held to the last that were tried.
        if (!again) return answer;
        at = *again;
        continue;
      }
    }
    ++at;
  }
  for (std::size_t at = 0; at < stages.size() && !searches; ++at) {
    if (is_hidden[at]) answer[stages[at].value].scale = unjudged;
  }
  return answer;
}

}  // namespace ulpgate::derived
