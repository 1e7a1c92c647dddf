// Carries errors through each operation, to first order unless they can be larger than the value itself.
#include <ulpgate/reference/formula/numbers/plain.hpp>

#include <algorithm>
#include <numbers>
#include <numeric>

#include <ulpgate/core/double_double.hpp>
#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::formula {
namespace {

// Past this part of a divisor or an argument, a few runs say little of how far another may stray.
constexpr double most_linear_error = 1.0 / 16;
// Of a secant, as a part of the argument.
constexpr double least_step = 0x1p-30;
// Nearby values round alike in a format that is narrower than this.
constexpr double unit_of_f32 = 0x1p-24;
// The largest of the real runs counts, and in full it would blunt what the random ones say of one rounding.
constexpr double weight_of_a_real_store = 0.5;
// The worst order of a sum then scores about 2.5, which leaves the test as sharp as it can be for the others.
constexpr double weight_of_the_worst_order = 0.4;
// The first so many terms of a sum stand for all.
constexpr std::size_t most_kept_terms = 1 << 22;
constexpr double rounder = 0x1.8p52;

constexpr Plain lost{not_a_number};

std::uint64_t scrambled(std::uint64_t key) {
  key = (key ^ key >> 31U) * 0x9e3779b97f4a7c15U;
  key = (key ^ key >> 29U) * 0xbf58476d1ce4e5b9U;
  return key ^ key >> 32U;
}

std::uint64_t key_of(double value, std::uint64_t site) {
  return std::bit_cast<std::uint64_t>(value) ^ scrambled(site + 1);
}

// One in each of equal parts of [1, 2).
double scale_of(std::size_t run, std::uint64_t site) {
  const double within = static_cast<double>(scrambled(site * plain_runs + run + 1) >> 11U) * 0x1p-53;
  return 1 + (static_cast<double>(run) + within) / plain_runs;
}

double spacing_at(double value, Grid grid, double exponent) {
  return std::max(2 * grid.unit * binade_of(value), std::min(scaled(grid.smallest, -exponent), most_leading));
}

void scale(Plain& x, double factor) {
  x.value *= factor;
  x.total *= factor;
  for (double& error : x.errors) error *= factor;
}

bool is_void(const Plain& x) { return x.value == 0 && x.largest_error() == 0; }

void align(Plain& a, Plain& b) {
  if (a.exponent == b.exponent) return;
  const bool a_leads = is_void(b) || (a.exponent > b.exponent && !is_void(a));
  a_leads ? b.move_to(a.exponent) : a.move_to(b.exponent);
}

Plain with_slope(const Plain& x, double value, double exponent, double slope) {
  Plain result{value, exponent};
  for (std::size_t i = 0; i < x.errors.size(); ++i) result.errors[i] = slope * x.errors[i];
  result.normalize();
  return result;
}

Plain exponential(Plain x) {
  x.move_to(0);
  if (x.largest_error() > most_linear_error) return lost;
  if (std::abs(x.value) < exponent_step / 2 || !std::isfinite(x.value)) {
    const double value = std::exp(x.value);
    return with_slope(x, value, 0, value);
  }
  const double octaves = x.value * std::numbers::log2e;
  const double exponent = std::round(octaves / exponent_step) * exponent_step;
  const double value = std::exp2(octaves - exponent);
  return with_slope(x, value, exponent, value);
}

// By the secant over a few times the largest error, if the function is nearly straight there.
template <class Curve>
Plain along(const Plain& x, double value, Curve curve) {
  if (x.largest_error() == 0) return {value};
  const double step = std::max(2 * x.largest_error(), least_step * std::abs(x.value));
  const double below = curve(x.value - step);
  const double above = curve(x.value + step);
  const double bend = std::abs(above + below - 2 * value);
  if (!(bend <= most_linear_error * std::abs(above - below) + 0x1p-44 * std::abs(value))) return lost;
  return with_slope(x, value, 0, (above - below) / (2 * step));
}

}  // namespace

double Plain::largest_error() const {
  double largest = 0;
  for (const double error : errors) largest = std::max(largest, std::abs(error));
  return largest;
}

void Plain::move_to(double other_exponent) {
  if (other_exponent == exponent) return;
  if (std::isfinite(value) && !is_void(*this)) scale(*this, scaled(1, exponent - other_exponent));
  exponent = other_exponent;
}

void Plain::normalize() {
  if (const double size = std::abs(value); size >= least_leading && size <= most_leading) [[likely]] {
    return;
  }
  if (!std::isfinite(value)) {
    *this = {value};
  } else if (const double size = std::abs(value) + largest_error(); std::isnormal(size)) {
    move_to(exponent + step_of(size));
  }
}

void Plain::scatter(double size, std::uint64_t key) {
  const auto bytes = std::bit_cast<std::array<std::int8_t, plain_runs>>(scrambled(key));
  for (std::size_t run = 0; run < plain_runs; ++run) errors[run] += size * 0x1p-7 * (bytes[run] + 0.5);
}

void Plain::round(Grid grid, std::uint64_t site) {
  if (!std::isfinite(value) || grid.unit + grid.smallest == 0) return;
  const double size = std::abs(value);
  const double underflow = grid.smallest == 0 ? 0 : std::min(size, scaled(grid.smallest, -exponent) / 2);
  scatter(std::max(grid.unit * size, underflow), key_of(value, site));
  for (std::size_t run = 0; grid.unit > unit_of_f32 && value != 0 && run < plain_runs; ++run) {
    const double factor = scale_of(run, site);
    const double spacing = spacing_at(factor * value, grid, exponent);
    const double steps = factor * value / spacing;
    errors[first_real_run + run] +=
        weight_of_a_real_store * ((steps + rounder - rounder) - steps) * spacing / factor;
  }
}

void Plain::truncate(Grid grid, std::size_t drift) {
  if (!std::isfinite(value)) return;
  const double loss = std::min(std::abs(value), spacing_at(value, grid, exponent) / 2);
  errors[first_drift + drift % drifts] -= std::copysign(loss, value);
}

void Plain::err_as_much_as(Plain other) {
  align(*this, other);
  for (std::size_t run = 0; run < first_drift; ++run) {
    if (std::abs(other.errors[run]) > std::abs(errors[run])) errors[run] = other.errors[run];
  }
  normalize();
}

PlainErrors Plain::to_errors() const {
  PlainErrors result;
  for (std::size_t run = 0; run < first_drift; ++run) result.of_run[run] = scaled(errors[run], exponent);
  for (const double drift : std::span(errors).subspan(first_drift))
    (drift < 0 ? result.lowest_drift : result.highest_drift) += scaled(drift, exponent);
  return result;
}

Plain operator-(Plain a) {
  a.value = -a.value;
  for (double& error : a.errors) error = -error;
  return a;
}

Plain operator+(Plain a, Plain b) {
  align(a, b);
  a.value += b.value;
  a.terms += b.terms;
  a.total += b.total;
  for (std::size_t i = 0; i < a.errors.size(); ++i) a.errors[i] += b.errors[i];
  a.normalize();
  return a;
}

Plain operator*(const Plain& a, const Plain& b) {
  Plain result{a.value * b.value, a.exponent + b.exponent};
  for (std::size_t i = 0; i < a.errors.size(); ++i)
    result.errors[i] = a.value * b.errors[i] + (b.value + b.errors[i]) * a.errors[i];
  result.terms = a.terms + b.terms;
  result.total = a.total * std::abs(b.value) + b.total * std::abs(a.value);
  result.normalize();
  return result;
}

Plain operator/(const Plain& a, const Plain& b) {
  if (!(b.largest_error() < most_linear_error * std::abs(b.value))) return lost;
  const double inverse = 1 / b.value;
  Plain result{a.value * inverse, a.exponent - b.exponent, {}, a.terms, a.total * std::abs(inverse)};
  for (std::size_t i = 0; i < a.errors.size(); ++i)
    result.errors[i] = (a.errors[i] - result.value * b.errors[i]) * inverse;
  result.normalize();
  return result;
}

Plain larger_of(Plain a, Plain b) {
  if (std::isnan(a.value) || std::isnan(b.value)) return lost;
  align(a, b);
  if (a.value < b.value) std::swap(a, b);
  const double gap = a.value - b.value;
  for (std::size_t i = 0; i < a.errors.size() && gap < infinity; ++i)
    a.errors[i] = std::max(a.errors[i], b.errors[i] - gap);
  a.normalize();
  return a;
}

Plain apply(Function function, Plain a, Plain b) {
  if (function == Function::exp) return exponential(a);
  if (function == Function::sqrt || function == Function::log) {
    if (is_void(a) && function == Function::sqrt) return {};
    if (!(a.largest_error() < most_linear_error * a.value)) return lost;
    if (function == Function::log)
      return with_slope(a, std::log(a.value) + a.exponent * std::numbers::ln2, 0, 1 / a.value);
    const double root = std::sqrt(a.value);
    return with_slope(a, root, a.exponent / 2, 0.5 / root);
  }
  a.move_to(0);
  b.move_to(0);
  const Operator step{.op = Op::function, .function = function};
  const double value = plain_value(step, a.value, b.value);
  // A secant over whole periods may look straight.
  const FunctionFacts& facts = facts_of(function);
  double period = facts.stepped ? std::abs(b.value) : infinity;
  if (facts.wave != Wave::none || facts.poles != Poles::none)
    period = facts.wave == Wave::airy ? 1 / std::sqrt(std::abs(a.value) + 1) : 1;
  if (function == Function::copysign) period = infinity;
  if (!std::isfinite(value) ||
      std::max(a.largest_error(), least_step * std::abs(a.value)) > most_linear_error * period)
    return lost;
  return along(a, value, [&](double x) { return plain_value(step, x, b.value); }) +
         along(b, 0, [&](double y) { return plain_value(step, a.value, y) - value; });
}

PlainSum::PlainSum(Grid grid, TensorCore core, std::uint64_t site)
    : grid_(grid), core_(core), site_(site), splitter_(grid.unit > 0x1p-53 ? grid.unit * 0x1p53 + 1 : 1) {
  for (std::size_t run = 0; run < plain_runs; ++run) scales_[run] = scale_of(run, site);
}

void PlainSum::move_to(double exponent) {
  const double factor = sum_.total == 0 ? 1 : scaled(1, sum_.exponent - exponent);
  sum_.move_to(exponent);
  for (Runs* runs : {&running_, &lost_, &in_core_, lanes_.data(), &lanes_[1], &lanes_[2]}) {
    for (double& value : *runs) value *= factor;
  }
  for (double& term : block_) term *= factor;
  for (double& term : kept_terms_) term *= factor;
  largest_waiting_ *= factor;
  squared_partials_ *= factor * factor;
  for (double& squares : squared_in_lanes_) squares *= factor * factor;
  squared_terms_ *= factor * factor;
}

void PlainSum::add(Plain term) {
  if (term.exponent != sum_.exponent && !is_void(term) && (term.exponent > sum_.exponent || sum_.total == 0))
    move_to(term.exponent);
  term.move_to(sum_.exponent);
  for (std::size_t i = 0; i < term.errors.size(); ++i) sum_.errors[i] += term.errors[i];
  // A kernel may add each term of an open sum to this one.
  accumulate(term.value, std::abs(term.value), std::max(term.terms, 1.0));
}

void PlainSum::add(double term, double size) {
  squared_terms_ += term * term;
  accumulate(term, size, 1);
}

void PlainSum::accumulate(double term, double size, double weight) {
  sum_.value += term;
  sum_.total += std::abs(term);
  sum_.terms += weight;
  ++position_;
  if (term == 0 || !std::isfinite(term)) return;
  add_in_lanes(term, weight);
  squared_partials_ += weight * sum_.value * sum_.value;
  if (core_.block == 0) {
    if (kept_terms_.size() < most_kept_terms) kept_terms_.push_back(term);
    nonzero_terms_ += weight;
    Runs terms;
    for (std::size_t run = 0; run < plain_runs; ++run) terms[run] = scales_[run] * term;
    add_to_nearest(terms, weight);
    return;
  }
  weight_ = weight;
  largest_waiting_ = std::max(largest_waiting_, size);
  block_[waiting_++] = term;
  if (waiting_ == core_.block) empty_block();
}

// Returns the error. Veltkamp's splitting keeps the format's digits, and in f64 the addition itself has
// rounded.
inline double PlainSum::rounded_sum(double& sum, double term) const {
  const DoubleDouble exact = DoubleDouble::sum(sum, term);
  const double split = exact.high * splitter_;
  sum = split - (split - exact.high);
  return (sum - exact.high) - exact.low;
}

void PlainSum::add_to_nearest(const Runs& terms, double weight) {
  for (std::size_t run = 0; run < plain_runs; ++run)
    lost_[run] += weight * rounded_sum(running_[run], terms[run]);
}

void PlainSum::add_in_lanes(double term, double weight) {
  for (std::size_t width = 0; width < widths; ++width) {
    double& lane = lanes_[width][position_ % (2U << width)];
    lost_[width] += weight * rounded_sum(lane, scales_[width] * term);
    squared_in_lanes_[width] += weight * lane * lane;
  }
}

// At worst each term meets the largest partial sum. What it loses there does not depend on the other terms.
void PlainSum::add_in_the_worst_order(bool may_sort) {
  const double partial = may_sort ? std::midpoint(sum_.total, std::abs(sum_.value)) : std::abs(sum_.value);
  if (kept_terms_.size() < 2 || !std::isnormal(grid_.unit * partial)) return;
  const double copies = nonzero_terms_ / static_cast<double>(kept_terms_.size());
  double squares = 0;
  for (const double term : kept_terms_)
    squares += std::pow(std::min(std::abs(term) / grid_.unit, partial), 2);
  squared_partials_ = std::max(squared_partials_, std::pow(weight_of_the_worst_order, 2) * copies * squares);
  for (std::size_t run = widths; run < plain_runs; run += may_sort ? 1 : 2) {
    // In a sorted order only the terms on one side of some size meet it. If the terms are close together,
    // those lose alike although all together would not.
    const double most = run % 2 == widths % 2 ? infinity : sum_.total / nonzero_terms_;
    const double spacing = 2 * grid_.unit * binade_of(scales_[run] * partial);
    const double scale = scales_[run] / spacing;
    double loss = 0;
    for (const double term : kept_terms_)
      loss += std::abs(term) <= most ? (scale * term + rounder - rounder) - scale * term : 0;
    loss *= weight_of_the_worst_order * copies * spacing;
    if (std::abs(loss) > std::abs(lost_[run])) lost_[run] = loss;
  }
}

void PlainSum::empty_block() {
  for (std::size_t run = 0; run < plain_runs; ++run) {
    std::array<double, largest_block> terms;
    double exact = in_core_[run];
    for (std::size_t i = 0; i < waiting_; ++i) exact += terms[i] = scales_[run] * block_[i];
    in_core_[run] = core_.add(in_core_[run], std::span(terms).first(waiting_),
                              binade_of(scales_[run] * largest_waiting_));
    lost_[run] += weight_ * (in_core_[run] - exact);
  }
  largest_waiting_ = 0;
  since_promotion_ += std::exchange(waiting_, 0);
  if (since_promotion_ == core_.promoted_after) promote();
}

void PlainSum::promote() {
  add_to_nearest(std::exchange(in_core_, {}), 1);
  since_promotion_ = 0;
}

Plain PlainSum::finish(bool may_part_signs) {
  if (waiting_ > 0) empty_block();
  promote();
  add_in_the_worst_order(may_part_signs);
  for (std::size_t width = 0; width < widths; ++width)
    squared_partials_ =
        std::max(squared_partials_, squared_in_lanes_[width] / (scales_[width] * scales_[width]));
  const double underflow = std::min(scaled(grid_.smallest, -sum_.exponent) / 2, sum_.total);
  sum_.scatter(std::sqrt(grid_.unit * grid_.unit * squared_partials_ +
                         term_unit_ * term_unit_ * squared_terms_ + sum_.terms * underflow * underflow),
               key_of(sum_.value, ~site_));
  for (std::size_t run = 0; run < plain_runs; ++run)
    sum_.errors[Plain::first_real_run + run] += lost_[run] / scales_[run];
  sum_.normalize();
  return sum_;
}

}  // namespace ulpgate::formula
