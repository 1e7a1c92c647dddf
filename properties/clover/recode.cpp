// Declares the operations that pack f32 into 16-bit codes and unpack them.
#include <algorithm>
#include <cmath>

#include <ulpgate/properties/clover/draws.hpp>
#include <ulpgate/properties/clover/family.hpp>

namespace ulpgate::clover {
namespace {

std::string name_for(const std::string& stem, Content content) {
  return "clover." + stem + (content == Content::clover ? "_blocks" : "");
}

SiteKind rounding_ties(std::size_t group_size) {
  const auto draw = [group_size](Random& random, std::span<double> site) {
    const double step = std::ldexp(1, static_cast<int>(random.below(40)) - 30);
    for (double& value : site)
      value = step * (std::floor(random.uniform(-largest_code, largest_code)) + 0.5 +
                      random.pick({0.0, 0.0, 0.0625, -0.0625}));
    for (std::size_t first = 0; first < site.size(); first += group_size)
      site[first + random.below(group_size)] = step * largest_code * random.sign();
  };
  return {"rounding ties", draw, [](Values site) {
            const double step = largest_magnitude(site) / largest_code;
            return std::ranges::any_of(site, [step](double value) {
              return std::abs(std::abs(std::fmod(value / step, 1)) - 0.5) < 0.01;
            });
          }};
}

// Under a given norm, a site keeps its shape and takes a size up to that norm.
void add_region(Operation& op, const RecodeArrays& a, const SiteKind& kind) {
  const auto generate = [=](Random& random, Draft item) {
    draw_into(kind, a.from, random, item);
    const std::span<double> site = item[a.from.values];
    const double largest = largest_magnitude(site);
    if (!a.given_norm || largest == 0) return;
    const double share = kind.name == "Gaussian" || kind.name == "rounding ties"
                             ? 1
                             : random.pick({1.0, random.logarithmic(1e-5, 1)});
    for (double& value : site) value = value / largest * share * item[*a.given_norm][0];
  };
  const auto contains = [=](Item item) {
    SiteValues<> site = a.from.decoded(item);
    if (a.given_norm && item[*a.given_norm][0] > 0) multiply_by(site, 1 / item[*a.given_norm][0]);
    return kind.holds(Values(site).first(a.from.size()));
  };
  op.regions.push_back(
      {.name = kind.name, .generate = generate, .contains = contains, .least_cases = a.from.size()});
}

FieldOperation finish(Operation& op, const RecodeArrays& a) {
  op.budget = at_most(2);
  op.quantities = {
      {"largest value", [a](Item item) { return largest_magnitude(a.from.decoded(item)); }, 1e-38, 4e38}};
  add_reference(op, a);
  return {op,
          {a.from, a.to},
          a.given_norm,
          [a](const Kernels& kernels, const Arguments& in, double norm, std::size_t stride) {
            kernels.convert(in.count(), a.from.content, a.from.bind(in.arrays, stride),
                            a.to.bind(in.arrays, stride),
                            a.given_norm ? std::optional(static_cast<float>(norm)) : std::nullopt);
          }};
}

}  // namespace

FieldOperation declare_pack(Content content, bool with_norm) {
  Operation op(with_norm ? "clover.pack_with_norm" : name_for("pack", content), Format::q16);
  op.meaning = with_norm
                   ? "f32 to the nearest codes under one given norm, which is also written for each block"
                   : "f32 to the nearest codes";
  const RecodeArrays a{with_norm ? std::optional(op.shared("norm")) : std::nullopt,
                       FieldArrays(op, "values", content, Format::f32, Role::input),
                       FieldArrays(op, "codes", content, Format::q16, Role::output)};
  op.measure = relative_to("the norm, beyond half a step for a decoded code");
  for (const SiteKind& kind : value_kinds(Format::f32, a.from.group_size())) {
    if (!with_norm || kind.name.find("norms") == std::string::npos) add_region(op, a, kind);
  }
  add_region(op, a, rounding_ties(a.from.group_size()));
  if (a.given_norm) {
    const ArrayId norm = *a.given_norm;
    op.domain = {"no value is larger than the norm",
                 [a, norm](Item item) { return largest_magnitude(item[a.from.values]) <= item[norm][0]; }};
    op.uniform_region("ordinary norms", norm, 0.5, 8);
    op.bit_pattern_region("tiny norms", norm, 1e-36, 1e-32);
    op.bit_pattern_region("huge norms", norm, 1e37, largest_finite(Format::f32));
    op.bit_pattern_region("norms of every size", norm, 1e-36, 1e38);
    op.cases = 30'000;
  } else {
    op.cases = 28'000;
  }
  judge_as_codes(op, a.from, a.to, "Gaussian");
  return finish(op, a);
}

FieldOperation declare_unpack(Content content) {
  Operation op(name_for("unpack", content), Format::q16);
  op.meaning = "values = norm codes / 32767";
  const RecodeArrays a{{},
                       FieldArrays(op, "codes", content, Format::q16, Role::input),
                       FieldArrays(op, "values", content, Format::f32, Role::output)};
  op.domain = {"codes lie within 32767 either way, and norms are not negative",
               [a](Item item) { return a.from.is_valid(item); }};
  op.measure = relative();
  op.cases = 28'000;
  for (const SiteKind& kind : value_kinds(Format::f32, a.from.group_size())) add_region(op, a, kind);
  return finish(op, a);
}

}  // namespace ulpgate::clover
