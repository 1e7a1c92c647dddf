// Keeps the worst error in each bin of a profile and each cell of a map.
#include <ulpgate/engine/judge/tally.hpp>

#include <algorithm>

namespace ulpgate {
namespace {

constexpr std::size_t most_mapped_sizes = 3;

// A quantity of integers has no format to bound it, so any range holds that of f32.
Profile bare_profile(const Operation& operation, const Quantity& quantity) {
  const Format format = operation.format == Format::f64 ? Format::f64 : Format::f32;
  return {.low = quantity.low,
          .high = quantity.high,
          .least = smallest_normal(format) * epsilon(format),
          .most = largest_finite(format)};
}

char grade_of(const Score& score) {
  const double used = budget_used(score.error, score.budget);
  char grade = ErrorMap::good;
  for (const double limit : ErrorMap::grade_limits) grade = static_cast<char>(grade + (used > limit ? 1 : 0));
  return grade;
}

void mark(ErrorMap& map, std::size_t x, std::size_t y, char grade) {
  char& cell = map.cells[y * map.side() + x];
  cell = std::max(cell, grade);
}

}  // namespace

// A sum of several items has no one value of a quantity, so only calls of one item are plotted.
ProfileBins profile_bins(const Operation& operation, const Batch& batch) {
  ProfileBins places;
  if (operation.sums_items() && batch.call.whole_sizes()[0] != 1) return places;
  for (const Quantity& quantity : operation.quantities) {
    const Profile profile = bare_profile(operation, quantity);
    std::vector<std::uint8_t>& row = places.emplace_back();
    for (std::size_t i = 0; i < batch.regions.size(); ++i)
      row.push_back(static_cast<std::uint8_t>(profile.place_of(quantity.of(Item(batch.call, i)))));
  }
  return places;
}

void add_blank_plots(const Operation& operation, Result& result) {
  for (const Quantity& quantity : operation.quantities) {
    Profile& profile = result.profiles.emplace_back(bare_profile(operation, quantity));
    profile.quantity = quantity.name;
    profile.worst_error.assign(Profile::bins, Profile::empty);
    profile.budget.assign(Profile::bins, 0);
    profile.signed_error.assign(Profile::places, Profile::empty);
    profile.signed_budget.assign(Profile::places, 0);
    profile.lost.assign(Profile::places, ' ');
  }
  const auto add_map = [&](bool of_sizes, const std::string& x, const std::string& y) {
    ErrorMap& map = result.maps.emplace_back(ErrorMap{of_sizes, x, y});
    map.cells.assign(map.side() * map.side(), ErrorMap::untried);
  };
  for (std::size_t x = 1; x < std::min(operation.sizes.size(), most_mapped_sizes); ++x) {
    for (std::size_t y = 0; y < x; ++y) add_map(true, operation.sizes[x].name, operation.sizes[y].name);
  }
  if (operation.quantities.size() > 1)
    add_map(false, operation.quantities[0].name, operation.quantities[1].name);
}

void tally_plots(const Batch& batch, const ProfileBins& places, const Trial& trial, Result& result) {
  char worst = ErrorMap::untried;
  const auto note = [&](std::size_t index, const Score* score) {
    const char grade = score != nullptr ? grade_of(*score) : char{ErrorMap::lost};
    worst = std::max(worst, grade);
    if (batch.regions.empty()) return;
    const std::size_t item = index < batch.regions.size() ? index : index % batch.regions.size();
    for (std::size_t quantity = 0; quantity < places.size(); ++quantity) {
      Profile& profile = result.profiles[quantity];
      const std::size_t place = places[quantity][item];
      if (score == nullptr) {
        profile.lost[place] = Profile::lost_mark;
        continue;
      }
      const std::size_t bin = Profile::bin_at(place);
      keep_worse(profile.worst_error[bin], profile.budget[bin], score->error, score->budget);
      if (std::isfinite(score->error))
        keep_worse(profile.signed_error[place], profile.signed_budget[place], score->error, score->budget);
    }
    if (places.size() > 1)
      mark(result.maps.back(), ErrorMap::cell_of_place(places[0][item]),
           ErrorMap::cell_of_place(places[1][item]), grade);
  };
  for (std::size_t i = 0; i < trial.scores().size(); ++i) {
    if (trial.scores()[i].judged && (i < batch.regions.size() || !trial.is_repeat(i)))
      note(i, &trial.scores()[i]);
  }
  for (const Fault& fault : trial.faults()) {
    if (!fault.result) {
      worst = ErrorMap::lost;
    } else if (std::isinf(fault.error)) {
      note(*fault.result, nullptr);
    }
  }
  const Sizes& sizes = batch.call.whole_sizes();
  auto map = result.maps.begin();
  for (std::size_t x = 1; x < std::min(sizes.size(), most_mapped_sizes); ++x) {
    for (std::size_t y = 0; y < x; ++y)
      mark(*map++, ErrorMap::cell_of_size(sizes[x]), ErrorMap::cell_of_size(sizes[y]), worst);
  }
}

}  // namespace ulpgate
