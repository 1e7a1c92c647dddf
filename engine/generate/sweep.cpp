// Makes a planned call's values. Each case depends only on the seed, the operation, its region and its index.
#include <ulpgate/engine/generate/sweep.hpp>

#include <algorithm>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/added_regions.hpp>
#include <ulpgate/engine/generate/cutoffs.hpp>
#include <ulpgate/engine/generate/domain_search.hpp>
#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/generate/plan.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/support/blame.hpp>

namespace ulpgate {
namespace {

constexpr int attempts = 24;
constexpr int attempts_if_optional = 2;
// Far enough that a kernel which rounds the quantity its own way still takes both branches.
constexpr std::int64_t straddle_steps = 32;
// Stand-ins take indices that no plan reaches, so that they do not repeat the region's own cases.
constexpr std::uint32_t spare_indices = 1U << 31U;
constexpr std::size_t small_size = 5;

}  // namespace

Sweep::Sweep(const Operation& operation, std::uint64_t seed, Effort effort)
    : operation_(operation), declared_(all_regions(operation)), regions_(declared_) {
  blaming_declaration(operation.key(), [&] {
    const AddedRegions added(operation);
    plan_ =
        within_ration(operation, declared_,
                      with_few_shapes(operation, plan_sweep(operation, declared_, added, effort)), effort);
    regions_.insert(regions_.end(), added.regions.begin(), added.regions.end());
    for (Call call : operation.known_cases) {
      if (settle_call(operation, call)) given_.push_back(std::move(call));
    }
    if (operation.narrowed) search_ = std::make_unique<DomainSearch>(operation, declared_, seed);
  });
  set_keys(seed);
}

Sweep::Sweep(const Operation& operation, std::uint64_t seed)
    : operation_(operation), declared_(all_regions(operation)), regions_(declared_) {
  set_keys(seed);
}

void Sweep::set_keys(std::uint64_t seed) {
  for (const Region& region : regions_) keys_.push_back(mix(mix(seed, operation_.key()), region.name));
}

Sweep::Sweep(const Operation& operation, std::vector<Call> given)
    : operation_(operation), regions_(all_regions(operation)), given_(std::move(given)) {
  regions_.push_back({.name = no_region, .contains = [](Item) { return true; }});
  for (Region& region : regions_) region.optional = true;
}

Sweep::~Sweep() = default;

std::optional<std::uint32_t> Sweep::find_region(std::string_view name) const {
  const auto found = std::ranges::find(regions_, name, &Region::name);
  if (found == regions_.end()) return {};
  return found - regions_.begin();
}

std::optional<std::uint32_t> Sweep::first_region(Scope scope) const {
  const auto found = std::ranges::find(regions_, scope, &Region::scope);
  if (found == regions_.end()) return {};
  return found - regions_.begin();
}

std::optional<std::uint32_t> Sweep::partner_of(std::uint32_t region) const {
  for (std::uint32_t other = 0; other < regions_.size(); ++other) {
    if (regions_[other].scope == Scope::call && regions_[other].name.ends_with(": " + regions_[region].name))
      return other;
  }
  return {};
}

std::set<Sizes> Sweep::planned_shapes() const {
  std::set<Sizes> shapes;
  for (const PlannedCall& call : plan_) {
    if (call.listed.empty()) shapes.insert(call.sizes);
  }
  return shapes;
}

std::uint64_t Sweep::digest() const {
  std::uint64_t hash = 0;
  for (const std::uint64_t key : keys_) hash = mix(hash, key);
  for (const Call& call : given_) {
    hash = fingerprint(operation_, Item(call, 0), Scope::call, mix(hash, call.count()));
    for (std::size_t i = 0; i < operation_.views(call.sizes); ++i)
      hash = fingerprint(operation_, Item(call, i), Scope::item, hash);
  }
  for (const PlannedCall& call : plan_) {
    for (const std::size_t size : call.sizes) hash = mix(hash, size);
    hash = mix(hash, call.items.empty() ? 0 : mix(call.items.back().region, call.items.back().index));
  }
  return hash;
}

std::size_t Sweep::memory_of(std::size_t index) const {
  if (index < given_.size()) return memory_for(operation_, given_[index].sizes, given_[index].count());
  return memory_of(plan_[index - given_.size()]);
}

std::size_t Sweep::memory_of(const PlannedCall& planned) const {
  return planned.listed.empty() ? memory_for(operation_, planned.sizes, planned.items.size())
                                : memory_of_large(operation_, planned.listed);
}

Batch Sweep::batch(std::size_t index) const {
  return index < given_.size() ? classify(given_[index]) : make(plan_[index - given_.size()]);
}

Batch Sweep::classify(const Call& call) const {
  const std::size_t candidates = generates() ? declared_.size() : regions_.size();
  const auto region_of = [&](Scope scope, std::size_t item) -> std::optional<std::uint32_t> {
    for (std::uint32_t i = 0; i < candidates; ++i) {
      if (regions_[i].scope == scope && regions_[i].contains(Item(call, item))) return i;
    }
    return {};
  };
  Batch batch{.call = call, .shared_region = region_of(Scope::call, 0)};
  for (std::size_t i = 0; i < operation_.views(call.sizes); ++i) {
    batch.regions.push_back(region_of(Scope::item, i).value_or(realistic_region()));
  }
  return batch;
}

bool Sweep::try_region(Draw draw, bool searches, Draft item, Batch& batch) const {
  const Region& region = regions_[draw.region];
  Random random(keys_[draw.region], draw.index);
  bool excluded = false;
  for (int attempt = 0; attempt < (region.optional && !searches ? attempts_if_optional : attempts);
       ++attempt) {
    clear_inputs(operation_, item, region.scope);
    searches ? search_->generate(draw.region, random, item) : region.generate(random, item);
    settle_inputs(operation_, item, region.scope);
    if (!region.contains(item)) continue;
    if (region.scope == Scope::call) return true;
    if (!in_domain(operation_, item)) continue;
    if (operation_.allowed(item)) return true;
    excluded = true;
  }
  // A cut-off inside the configured domain must be reached, even if these draws all fell outside.
  if (excluded && !(search_ && search_->is_inside(draw.region))) batch.excluded.push_back(draw.region);
  return false;
}

std::optional<std::uint32_t> Sweep::draw_or_stand_in(Draw draw, bool searches, Draft item,
                                                     Batch& batch) const {
  if (try_region(draw, searches, item, batch)) return draw.region;
  const auto spare = static_cast<std::uint32_t>(mix(draw.region, draw.index)) | spare_indices;
  for (std::uint32_t i = 0; i < operation_.regions.size(); ++i) {
    const Region& region = regions_[i];
    const bool fits = region.scope == regions_[draw.region].scope && !region.alone && !region.count;
    if (fits && try_region({i, spare}, false, item, batch)) return i;
  }
  return {};
}

bool Sweep::try_straddle(std::size_t cutoff, Draw draw, Draft below, Draft above) const {
  Random random(keys_[draw.region], draw.index);
  const Crossing crossing(operation_, operation_.cutoffs[cutoff], operation_.cutoffs[cutoff].path(random),
                          below);
  crossing.place(-straddle_steps, below);
  crossing.place(crossing.first_above() + straddle_steps, above);
  const auto usable = [&](Item item, Side side) {
    return regions_[side_region(operation_, cutoff, side)].contains(item) && is_allowed(operation_, item);
  };
  return usable(below, Side::below) && usable(above, Side::above);
}

// Items that could be made come first, with no holes between them.
void Sweep::draw_items(const PlannedCall& planned, Batch& batch) const {
  const auto next_item = [&](std::size_t ahead) { return Draft(batch.call, batch.regions.size() + ahead); };
  if (!planned.straddled) {
    for (const Draw draw : planned.items) {
      if (const auto region = draw_or_stand_in(draw, planned.searches_domain, next_item(0), batch))
        batch.regions.push_back(*region);
    }
    return;
  }
  for (std::size_t i = 0; i + 1 < planned.items.size(); i += 2) {
    if (try_straddle(*planned.straddled, planned.items[i], next_item(0), next_item(1)))
      batch.regions.insert(batch.regions.end(), {planned.items[i].region, planned.items[i + 1].region});
  }
}

// The items may leave their regions by it, or the domain. Values that stay unlike get a stride after all.
void Sweep::broadcast(Batch& batch) const {
  if (batch.regions.empty() || std::ranges::count(batch.call.strides, 0, &Stride::step) == 0) return;
  Call call = batch.call;
  for (const auto& [array, axis, step] : batch.call.strides) {
    if (step == 0) make_constant_along(operation_[array], call, array, axis);
  }
  if (!settle_call(operation_, call)) return;
  const Batch found = classify(call);
  for (std::size_t i = 0; i < batch.regions.size(); ++i) {
    if (!regions_[batch.regions[i]].contains(Item(call, i))) batch.regions[i] = found.regions[i];
  }
  if (batch.shared_region && found.shared_region && !regions_[*batch.shared_region].contains(Item(call, 0)))
    batch.shared_region = found.shared_region;
  batch.call = std::move(call);
}

Batch Sweep::make(const PlannedCall& planned) const {
  const bool is_large = !planned.listed.empty();
  Sizes sizes = is_large ? planned.listed : planned.sizes;
  if (operation_.splits_items()) {
    sizes[0] = planned.items.size();
  } else if (const Draw draw = planned.items[0];
             regions_[draw.region].count && !planned.searches_domain && !is_large) {
    Random random(~keys_[draw.region], draw.index);
    sizes[0] = regions_[draw.region].count(random);
  }
  Batch batch{.call = blank_call(operation_, sizes),
              .straddled = planned.straddled,
              .first_case = planned.first_case,
              .handling = planned.handling};
  if (planned.shared)
    batch.shared_region = draw_or_stand_in(*planned.shared, false, Draft(batch.call, 0), batch);
  draw_items(planned, batch);

  if (batch.regions.empty() && !batch.excluded.empty() && batch.shared_region) {
    batch.excluded.push_back(*batch.shared_region);
  }
  if (batch.regions.size() < planned.items.size()) {
    sizes[0] = batch.regions.size();
    batch.call = crop(operation_, batch.call, sizes, KeptEnd::front);
  }
  if (is_large) {
    batch.is_void = batch.regions.empty();
    if (!batch.is_void) enlarge(operation_, batch.call, planned.sizes, planned.allowance);
    return batch;
  }
  if (operation_.splits_items() && !planned.straddled && batch.call.count() < planned.sizes[0])
    batch.call = repeat_items(operation_, batch.call, planned.sizes[0]);
  batch.call.strides = choose_strides(operation_, batch.call.sizes, planned);
  broadcast(batch);
  batch.is_void =
      !sizes_are_valid(operation_, batch.call.sizes) ||
      (!operation_.splits_items() && batch.regions.empty() && !settle_call(operation_, batch.call));
  return batch;
}

PlannedCall Sweep::plan_sample(std::uint32_t region, const Sizes& sizes, std::size_t distinct,
                               std::uint32_t variant, std::optional<std::uint32_t> shared_region) const {
  PlannedCall planned{sizes};
  if (!shared_region) shared_region = first_region(Scope::call);
  if (shared_region) planned.shared = Draw{*shared_region, variant};
  for (std::size_t i = 0; i < std::min(operation_.views(sizes), distinct); ++i)
    planned.items.push_back({region, static_cast<std::uint32_t>(variant * distinct + i)});
  return planned;
}

Batch Sweep::sample(std::uint32_t region, const Sizes& sizes, std::uint32_t variant,
                    std::optional<std::uint32_t> shared_region) const {
  return make(plan_sample(region, sizes, operation_.views(sizes), variant, shared_region));
}

Batch Sweep::sample(std::uint32_t region, std::size_t count, std::uint32_t variant,
                    std::optional<std::uint32_t> shared_region) const {
  const Sizes sizes = with_count(Sizes(operation_.sizes.size(), small_size), count);
  return sample(region, valid_sizes_near(operation_, sizes, 0).value_or(sizes), variant, shared_region);
}

}  // namespace ulpgate
