// For L additions of terms whose sizes add up to T, the worst order costs L u T, and its noise grows as the
// root of L times u T. Each addition adds what it changes of those two, so no sum ever needs to be closed.
#include <ulpgate/reference/scalar/lanes.hpp>

#include <span>

namespace ulpgate::scalar {
namespace {

using formula::Plain;
using formula::scaled;

// The largest of eight runs is about 1.5 deviations, and a budget is 4 bounds.
constexpr double largest_runs_in_a_bound = 16;
constexpr double noise_of_the_worst_order = 0.3;
constexpr double whole_number_maker = 0x1.8p52;
constexpr std::array<double, plain_runs> term_scales{1.0,    1.0905, 1.1892, 1.2968,
                                                     1.4142, 1.5422, 1.6818, 1.8340};

double in_terms_of(const Plain& plain, Rough x) { return scaled(x.leading, x.exponent - plain.exponent); }
Rough size_of(const Plain& plain) { return Rough::of(std::abs(plain.value), plain.exponent); }

double largest_of(std::span<const double> errors) {
  double largest = 0;
  for (const double error : errors) largest = std::max(largest, std::abs(error));
  return largest;
}

// So that an error of this size neither overflows nor vanishes in it.
void make_room_for(Rough size, Plain& plain) {
  if (size.exponent > plain.exponent || (plain.value == 0 && plain.largest_error() == 0))
    plain.move_to(size.exponent);
}

bool takes_back(const Lanes& sum, const Lanes& addend) {
  return addend.name != 0 && sum.sum != 0 &&
         (sum.addends[0] == addend.name || sum.addends[1] == addend.name) &&
         sum.plain.value * addend.plain.value < 0;
}

}  // namespace

Rough Lanes::reach() const {
  const std::span errors(plain.errors);
  return Rough::of(largest_runs_in_a_bound * largest_of(errors.first(Plain::first_drift)) +
                       2 * largest_of(errors.subspan(Plain::first_drift)),
                   plain.exponent);
}

void Lanes::centre_on(Rough value) {
  if (value.exponent != plain.exponent && !value.is_zero()) make_room_for(value, plain);
  plain.value = in_terms_of(plain, value);
  plain.normalize();
}

void Lanes::scatter(Rough size, std::uint64_t key) {
  if (size.is_zero()) return;
  // A rounding lies only a format's digits below its value, which the value's own exponent has room for.
  if (size.exponent != plain.exponent) make_room_for(size, plain);
  plain.scatter(in_terms_of(plain, size), key);
}

JoinedSum::JoinedSum(const Lanes& a, const Lanes& b, bool is_in_order, double unit, std::uint32_t new_name)
    : unit_(unit),
      name_(new_name),
      addends_{a.name, b.name},
      is_gain_(takes_back(a, b) || takes_back(b, a)),
      lesser_(std::min(size_of(a.plain), size_of(b.plain))) {
  // Two values of one sum share their terms, which would be counted again and again.
  const auto is_sum = [&](const Lanes& part) {
    return part.sum != 0 && a.sum != b.sum && !is_in_order && !is_gain_ && !a.is_gain && !b.is_gain;
  };
  const auto total_of = [&](const Lanes& part) {
    return is_sum(part) ? Rough::of(part.plain.total, part.plain.exponent) : size_of(part.plain);
  };
  total_ = total_of(a) + total_of(b);
  double within_parts = 0;
  double squares_within_parts = 0;
  double longest = 0;
  for (const Lanes* part : {&a, &b}) {
    if (!is_sum(*part)) continue;
    const double share = (total_of(*part) / total_).to_double();
    additions_ += part->plain.terms;
    within_parts += part->plain.terms * share;
    squares_within_parts += part->plain.terms * share * share;
    is_scaled_ |= part->is_scaled;
    if (part->plain.terms > longest) name_ = part->sum;
    longest = std::max(longest, part->plain.terms);
  }
  if (is_gain_ || a.is_gain || b.is_gain) name_ = 0;
  // Two terms have one order.
  if (additions_ == 1) return;
  allowance_ = Rough::of(unit / 4 * (additions_ - within_parts)) * total_;
  noise_ = Rough::of(noise_of_the_worst_order * unit * std::sqrt(additions_ - squares_within_parts)) * total_;
}

// Terms that are alike, or small beside their sum, lose the same again and again.
void JoinedSum::really_round(Plain& result) const {
  const double lesser = in_terms_of(result, lesser_);
  if (!(lesser < std::abs(result.value) / 8)) return;
  const double sign = std::copysign(1.0, result.value);
  for (std::size_t run = 0; run < plain_runs; ++run) {
    const double spacing = 2 * unit_ * formula::binade_of(term_scales[run] * result.value) / term_scales[run];
    const double steps = lesser / spacing;
    result.errors[Plain::first_real_run + run] +=
        sign * ((steps + whole_number_maker - whole_number_maker) - steps) * spacing;
  }
}

void JoinedSum::add_errors(Lanes& result, std::uint64_t key) const {
  result.scatter(noise_, ~key);
  Plain& plain = result.plain;
  really_round(plain);
  // These carry the allowance through later steps, each with a sign of its own.
  const double allowance = in_terms_of(plain, allowance_);
  for (std::size_t drift = 0; drift < formula::drifts; ++drift) {
    double& error = plain.errors[Plain::first_drift + drift];
    const double new_sign = ((name_ * 0x9e3779b9U) >> (28 + drift) & 1U) != 0 ? -1 : 1;
    error += std::copysign(allowance, error != 0 ? error : new_sign);
  }
  plain.terms = additions_;
  plain.total = in_terms_of(plain, total_);
  result.sum = std::isfinite(plain.total) ? name_ : 0;
  result.is_scaled = is_scaled_;
  result.is_gain = is_gain_;
  result.addends = addends_;
}

void carry_sum(const Lanes& a, const Lanes& b, bool divides, Lanes& result) {
  const Lanes& sum = a.sum != 0 || divides ? a : b;
  const Lanes& factor = &sum == &a ? b : a;
  // A difference of two, as in (x - mean) * weight, is a term of its own.
  const bool goes_on = sum.sum != 0 && factor.sum == 0 && !sum.is_scaled && sum.plain.terms > 1;
  result.sum = goes_on ? sum.sum : 0;
  result.is_scaled = goes_on;
  if (!goes_on) result.plain.terms = result.plain.total = 0;
}

}  // namespace ulpgate::scalar
