// Keeps only the terms that can still matter, so a long row costs one comparison a term and little memory.
#include <ulpgate/reference/formula/evaluate/ranking.hpp>

#include <algorithm>
#include <functional>
#include <numeric>

namespace ulpgate::formula {
namespace {

constexpr double octaves_of_an_era = 1024;
// That of ordinary positive numbers. Negative numbers have the opposite eras.
constexpr double plain_era = 0x1p48;
constexpr std::size_t fewest_to_drop_from = 64;

}  // namespace

Ordinal Ordinal::of(const Fast& x) {
  if (x.is_nan()) return {infinity, 1};
  if (x.is_infinite() || x.high == 0) return {x.high};
  if (x.exponent == 0) return {std::copysign(plain_era, x.high), x.high, x.low};
  const double era = std::floor((std::ilogb(x.high) + x.exponent) / octaves_of_an_era + 0.5);
  const double shift = x.exponent - era * octaves_of_an_era;
  return {std::copysign(plain_era + era, x.high), scaled(x.high, shift), scaled(x.low, shift)};
}

Fast Ordinal::value() const {
  if (era == 0 || std::isinf(era)) return {era};
  return Fast{high, low, 0, (std::abs(era) - plain_era) * octaves_of_an_era}.normalized();
}

void Ranking::add(std::int64_t position, const Fast& value, Rough bound) {
  const Ordinal middle = Ordinal::of(value);
  Term term{position, middle, middle, middle};
  if (const Rough reach = Rough::of(budget_) * bound + Rough::of(value.radius, value.exponent);
      reach.is_infinite()) {
    term.least = {-infinity};
    term.most = {infinity};
  } else if (!reach.is_zero()) {
    const Fast exact{value.high, value.low, 0, value.exponent};
    term.least = Ordinal::of(exact - Fast::of(reach));
    term.most = Ordinal::of(exact + Fast::of(reach));
  }
  has_wide_term_ |= value.is_finite() && abs(value.rough()) < Rough::of(budget_) * bound;
  terms_.push_back(term);
  if (terms_.size() > std::max(fewest_to_drop_from, 2 * std::max(kept_, depth_ + 1))) drop_beaten();
}

bool Ranking::is_surely_below(const Ordinal& most, const Ordinal& least) const {
  if (!(most < least)) return false;
  if (floor_ == 0 || std::isinf(most.era) || std::isinf(least.era)) return true;
  return Rough::of(2 * floor_) < (least.value() - most.value()).rough();
}

std::vector<Ordinal> Ranking::greatest(Ordinal Term::*end) const {
  std::vector<Ordinal> all(terms_.size());
  std::ranges::transform(terms_, all.begin(), end);
  const std::size_t count = std::min(all.size(), depth_ + 1);
  std::nth_element(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(count) - 1, all.end(),
                   std::greater<>());
  all.resize(count);
  std::sort(all.begin(), all.end(), std::greater<>());
  return all;
}

void Ranking::drop_beaten() {
  leasts_ = greatest(&Term::least);
  const Ordinal threshold = leasts_.back();
  has_dropped_ |=
      std::erase_if(terms_, [&](const Term& term) { return is_surely_below(term.most, threshold); }) > 0;
  kept_ = terms_.size();
  if (threshold.era == 0 || std::abs(threshold.era) == plain_era)
    plain_threshold_ = threshold.high - 0x1p-40 * std::abs(threshold.high) - 4 * floor_;
}

void Ranking::finish() {
  drop_beaten();
  mosts_ = greatest(&Term::most);
  order_.resize(terms_.size());
  std::iota(order_.begin(), order_.end(), 0);
  const auto comes_first = [&](std::size_t a, std::size_t b) {
    return terms_[a].value == terms_[b].value ? a < b : terms_[a].value > terms_[b].value;
  };
  const auto end = order_.begin() + static_cast<std::ptrdiff_t>(std::min(order_.size(), depth_));
  std::nth_element(order_.begin(), end, order_.end(), comes_first);
  std::sort(order_.begin(), end, comes_first);
  is_blunt_ = has_wide_term_ && !has_dropped_ && terms_.size() > 1 &&
              std::ranges::none_of(terms_, [&](const Term& term) { return term.most < leasts_[0]; });
}

Rough Ranking::bound_at(std::size_t rank) const {
  const Fast value = terms_[order_[rank]].value.value();
  return std::max((mosts_[rank].value() - value).rough(), (value - leasts_[rank].value()).rough()) /
         Rough::of(budget_);
}

bool Ranking::is_open(std::size_t rank) const {
  const auto has_gap_after = [&](std::size_t place) {
    return place + 1 == mosts_.size() || is_surely_below(mosts_[place + 1], leasts_[place]);
  };
  return !has_gap_after(rank) || (rank > 0 && !has_gap_after(rank - 1));
}

bool Ranking::admits(std::size_t rank, std::int64_t position) const {
  const auto term = std::ranges::lower_bound(terms_, position, {}, &Term::position);
  return term != terms_.end() && term->position == position && !is_surely_below(term->most, leasts_[rank]) &&
         !is_surely_below(mosts_[rank], term->least);
}

}  // namespace ulpgate::formula
