// Takes candidates from a kernel's constants and results, and judges the neighbours of each.
#include <ulpgate/engine/search/hidden_cutoffs.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace ulpgate {
namespace {

constexpr std::size_t most_inputs = 4;
// A kernel of the catalog with more results than this is too costly to search on every backend.
constexpr std::size_t most_results = 4;
// Two constants this near may be the ends of a window.
constexpr double close_ratio = 1.05;
constexpr std::size_t cutoffs_a_call = 64;
// Each cut-off that a rebuild leaves behind would otherwise stay in a baseline for ever.
constexpr std::size_t most_earlier_cutoffs = 4096;
constexpr const char* earlier_origin = "found in an earlier build";

std::vector<ArrayId> searched_inputs(const Operation& operation) {
  std::vector<ArrayId> inputs = operation.inputs_in(Scope::item);
  std::erase_if(inputs, [&](ArrayId id) { return !is_floating(operation[id].element); });
  return inputs;
}

void add_constants(const InputLine& line, const std::vector<double>& constants,
                   std::vector<FoundCutoffs>& found) {
  std::set<double> values;
  for (const double constant : constants) {
    for (const double value : {round_to(line.element(), constant), round_to(line.element(), -constant)}) {
      if (std::isfinite(value) && value != 0 && line.holds(value)) values.insert(value);
    }
  }
  if (values.empty()) return;
  found.push_back({line.name(), "a constant in its code", {values.begin(), values.end()}});
  FoundCutoffs between{line.name(), "between two constants"};
  for (auto high = std::next(values.begin()); high != values.end(); ++high) {
    const double low = *std::prev(high);
    const double middle = round_to(line.element(), low / 2 + *high / 2);
    if (low / *high > 1 / close_ratio && low / *high < close_ratio && !values.contains(middle))
      between.values.push_back(middle);
  }
  if (!between.values.empty()) found.push_back(std::move(between));
}

// A kernel that compares a rounded product, or only the upper bits, branches some way from its constant.
std::vector<double> neighbours_of(const InputLine& line, double value) {
  const std::int64_t far = std::int64_t{1} << (type_of(line.element()).digits / 2);
  const std::int64_t centre = to_ordinal(line.element(), round_to(line.element(), value));
  const std::int64_t last = to_ordinal(line.element(), type_of(line.element()).largest);
  std::vector<double> values;
  for (const std::int64_t steps :
       {-far, std::int64_t{-5}, std::int64_t{-1}, std::int64_t{0}, std::int64_t{1}, std::int64_t{5}, far}) {
    if (std::abs(centre + steps) <= last && line.holds(line.at(centre + steps)))
      values.push_back(line.at(centre + steps));
  }
  return values;
}

}  // namespace

bool seeks_hidden_cutoffs(const Sweep& sweep, const Runner& runner) {
  const Operation& operation = sweep.operation();
  return sweep.generates() && !operation.has_sized_shapes() && sweep.find_region(found_region) &&
         searched_inputs(operation).size() <= most_inputs &&
         (!runner.source().library.empty() || operation.result_size() <= most_results);
}

std::vector<FoundCutoffs> find_cutoffs(const Sweep& sweep, Runner& runner) {
  const std::vector<double> constants = runner.constants(sweep.operation());
  std::vector<FoundCutoffs> found;
  for (const ArrayId input : searched_inputs(sweep.operation())) {
    const InputLine line(sweep, input);
    // One of 16 bits or fewer has no room for a window that the sweep would miss.
    if (is_narrow(line.element())) continue;
    std::ranges::move(find_result_changes(line, runner), std::back_inserter(found));
    add_constants(line, constants, found);
  }
  return found;
}

void add_earlier_cutoffs(std::vector<FoundCutoffs>& found, const std::vector<FoundCutoffs>& earlier) {
  std::set<std::pair<std::string, double>> known;
  for (const FoundCutoffs& own : found) {
    for (const double value : own.values) known.emplace(own.input, value);
  }
  std::size_t room = most_earlier_cutoffs;
  for (const FoundCutoffs& old : earlier) {
    for (const double value : old.values) {
      if (room == 0 || !std::isfinite(value) || !known.emplace(old.input, value).second) continue;
      --room;
      if (found.empty() || found.back().input != old.input || found.back().origin != earlier_origin)
        found.push_back({old.input, earlier_origin});
      found.back().values.push_back(value);
    }
  }
}

void try_cutoffs(const Sweep& sweep, std::vector<FoundCutoffs>& found, const ExtraJudge& judge) {
  std::size_t calls = 0;
  for (const ArrayId input : searched_inputs(sweep.operation())) {
    const InputLine line(sweep, input);
    for (FoundCutoffs& group : found) {
      for (std::size_t first = 0; group.input == line.name() && first < group.values.size();
           first += cutoffs_a_call) {
        std::vector<double> values;
        std::vector<double> owners;
        for (const double cutoff :
             std::span(group.values).subspan(first, std::min(cutoffs_a_call, group.values.size() - first))) {
          std::ranges::copy(neighbours_of(line, cutoff), std::back_inserter(values));
          owners.resize(values.size(), cutoff);
        }
        if (values.empty()) continue;
        const std::vector<ItemVerdict> verdicts =
            judge(batch_of_items(sweep, line.items(values), found_region), calls++, false);
        for (std::size_t i = 0; i < values.size(); ++i) {
          const auto add = [&](std::vector<double>& list) {
            if (list.empty() || list.back() != owners[i]) list.push_back(owners[i]);
          };
          if (verdicts[i].fails) add(group.failed);
          if (verdicts[i].fails_clearly) add(group.clearly_failed);
        }
      }
    }
  }
}

}  // namespace ulpgate
