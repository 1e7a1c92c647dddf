// Declares clover.twist and clover.twist_inverse.
#include <ulpgate/properties/clover/draws.hpp>
#include <ulpgate/properties/clover/family.hpp>
#include <ulpgate/reference/clover.hpp>

namespace ulpgate::clover {
namespace {

constexpr const char* realistic = "Gaussian psi, A near 1";

// Most cases get the true inverse, whose product with A cancels. B is an input, so the rest get any.
void draw_inverse(const TwistArrays& a, const SiteKind& fallback, bool always_true, Random& random,
                  Draft item) {
  if (!a.inverse) return;
  SiteValues<> site = a.clover.decoded(item);
  for (std::size_t first = 0; first < site.size(); first += block_size) {
    reference::pack_block(reference::invert_block(item[a.a][0], reference::unpack_block(&site[first])),
                          &site[first]);
  }
  a.inverse->write(site, item);
  if (!all_between(site, -1e20, 1e20) || (!always_true && random.chance(0.3)))
    draw_into(fallback, *a.inverse, random, item);
}

void add_regions(Operation& op, const TwistArrays& a) {
  const std::vector<SiteKind> clovers = clover_kinds(op.format);
  const std::vector<SiteKind> spinors = value_kinds(op.format, spinor_size);
  const auto add = [&](const std::string& name, const SiteKind& clover, const SiteKind& psi) -> Region& {
    const auto generate = [=, always_true = name == realistic](Random& random, Draft item) {
      draw_into(clover, a.clover, random, item);
      draw_inverse(a, clover, always_true, random, item);
      draw_into(psi, a.psi, random, item);
    };
    return op.regions.emplace_back(Region{name, generate, [=](Item item) {
                                            return holds_for(psi, a.psi, item) &&
                                                   holds_for(clover, a.clover, item);
                                          }});
  };
  add(realistic, clovers[0], spinors[0]);
  for (const SiteKind& clover : std::span(clovers).subspan(1)) add(clover.name, clover, spinors[0]);
  for (const SiteKind& psi : std::span(spinors).subspan(1))
    add("psi: " + psi.name, clovers[0], psi).least_cases = spinor_size;

  // With a diagonal A and a one-hot psi, a result can be near the top of the range while every stage is
  // finite.
  const SiteKind identity{"",
                          [](Random&, std::span<double> site) {
                            for (std::size_t i = 0; i < 6; ++i) site[i] = site[block_size + i] = 1;
                          },
                          [](Values site) { return zeros_in(site) >= 2 * (block_size - 6); }};
  const double huge = largest_finite(op.format);
  add("results near overflow", identity,
      {"",
       [huge](Random& random, std::span<double> site) {
         site[random.below(site.size())] = random.sign() * huge * random.uniform(0.25, 0.5);
       },
       [huge](Values site) { return largest_magnitude(site) >= huge / 4; }});
  if (op.format != Format::q16) return;

  // A projects colour 1 onto one chirality, which averages two codes and so lands halfway between others.
  const SiteKind halving{"",
                         [](Random&, std::span<double> site) {
                           for (std::size_t i = 0; i < 6; ++i)
                             site[i] = site[block_size + i] = i % 3 == 0 ? 1 : 0;
                           site[block_size + 1] = site[block_size + 4] = 1;
                         },
                         identity.holds};
  add("rounding ties", halving,
      {"",
       [](Random& random, std::span<double> site) {
         for (double& value : site) value = std::rint(random.uniform(-16000, 16000));
         site[0] = largest_code;
       },
       [](Values site) { return site[0] == largest_code; }});
}

}  // namespace

FieldOperation declare_twist(Format format, bool inverse) {
  Operation op(inverse ? "clover.twist_inverse" : "clover.twist", format);
  op.meaning =
      std::string(inverse ? "out = R^T B (A + i a Gamma) R psi / 2" : "out = R^T (A + i a Gamma) R psi / 2") +
      ", where R acts on spin with the rows (0,-1,0,-1), (1,0,1,0), (0,-1,0,1) and (1,0,-1,0), a block is "
      "indexed by "
      "3 spin + colour, and Gamma is +1 on the first block and -1 on the second";
  const auto field = [&](const char* name, Content content, Role role) {
    return FieldArrays(op, name, content, format, role);
  };
  const TwistArrays a{op.shared("a"), field("clover", Content::clover, Role::input),
                      inverse ? std::optional(field("inverse", Content::clover, Role::input)) : std::nullopt,
                      field("psi", Content::spinors, Role::input),
                      field("out", Content::spinors, Role::output)};
  op.domain.meaning = "every stage of the formula on absolute values, before the half, is finite";
  op.domain.contains = [a, format](Item item) {
    return a.clover.is_valid(item) && a.psi.is_valid(item) && (!a.inverse || a.inverse->is_valid(item)) &&
           scales_of(a, item).largest_stage <= largest_finite(format) * (1 - 32 * epsilon(format));
  };
  op.measure = relative_to(std::string("the site's largest entry of the formula on absolute values") +
                           (format == Format::q16 ? ", beyond half a step for a decoded code" : ""));
  op.budget = at_most(inverse ? 16 : 8);
  op.cases = 100'000;
  add_reference(op, a);
  add_regions(op, a);
  add_twist_regions(op, a.a);
  op.quantities = {{"norm of psi", [a](Item item) { return largest_magnitude(a.psi.decoded(item)); },
                    smallest_normal(format), largest_finite(format)},
                   {"a", [a](Item item) { return item[a.a][0]; }, 1e-16, 1e4}};
  if (format == Format::q16) judge_as_codes(op, a.psi, a.out, realistic);

  std::vector<FieldArrays> fields{a.clover, a.psi, a.out};
  if (a.inverse) fields.push_back(*a.inverse);
  return {op, fields, a.a,
          [a](const Kernels& kernels, const Arguments& in, double twist, std::size_t stride) {
            const auto bind = [&](const FieldArrays& arrays) { return arrays.bind(in.arrays, stride); };
            if (a.inverse) {
              kernels.twist_inverse(in.count(), twist, bind(a.clover), bind(*a.inverse), bind(a.psi),
                                    bind(a.out));
            } else {
              kernels.twist(in.count(), twist, bind(a.clover), bind(a.psi), bind(a.out));
            }
          }};
}

}  // namespace ulpgate::clover
