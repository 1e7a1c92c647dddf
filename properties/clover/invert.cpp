// Declares clover.invert, whose tolerance follows each block's condition number.
#include <cmath>

#include <ulpgate/properties/clover/draws.hpp>
#include <ulpgate/properties/clover/family.hpp>

namespace ulpgate::clover {
namespace {

Values block_of(const InvertArrays& a, Item item, std::size_t block) {
  return item[a.clover.values].subspan(block * block_size, block_size);
}

bool is_in_normal_range(Values block, double a, Format format) {
  const double size = std::max(largest_magnitude(block), std::abs(a));
  // Most blocks are so far from both ends that their eigenvalues need not be found.
  if (size == 0 || (size > std::sqrt(smallest_normal(format) / epsilon(format)) &&
                    size < std::sqrt(largest_finite(format)) / 16))
    return true;
  const Conditioning conditioning(block, a);
  return conditioning.least >= smallest_normal(format) &&
         conditioning.most <= largest_finite(format) * (1 - 32 * epsilon(format));
}

}  // namespace

FieldOperation declare_invert(Format format) {
  Operation op("clover.invert", format);
  op.meaning = "inverse = (A^2 + a^2)^-1 for each block";
  const InvertArrays a{op.shared("a"), FieldArrays(op, "clover", Content::clover, format, Role::input),
                       FieldArrays(op, "inverse", Content::clover, format, Role::output),
                       op.output("status", {blocks}, Element::i32)};
  op.explain("0 where kappa epsilon <= 1/16; not 0 for a zero row with a = 0; elsewhere either");
  op.domain.meaning = "A^2 + a^2 is in the normal range";
  op.domain.contains = [a, format](Item item) {
    return is_in_normal_range(block_of(a, item, 0), item[a.a][0], format) &&
           is_in_normal_range(block_of(a, item, 1), item[a.a][0], format);
  };
  op.measure = relative_to(
      "the block's largest exact entry times kappa, the condition number of A^2 + a^2; "
      "it is judged where kappa epsilon <= 1/16");
  op.budget = at_most(16);
  op.decode = [a](Item, Draft out) {
    for (double& status : out[a.status]) status = status != 0 ? 1 : 0;
  };
  add_reference(op, a);

  std::vector<SiteKind> kinds = clover_kinds(format);
  for (const bool tiny : {true, false}) {
    const double end = tiny ? 4 * std::sqrt(smallest_normal(format)) : std::sqrt(largest_finite(format)) / 4;
    const auto draw = [=, near_one = kinds[0].draw](Random& random, std::span<double> site) {
      near_one(random, site);
      multiply_by(site, tiny ? random.logarithmic(end, 1e-8) : random.logarithmic(1e8, end));
    };
    kinds.push_back({tiny ? "tiny A" : "huge A", draw, [tiny](Values site) {
                       return tiny ? largest_magnitude(site) < 2e-8 : largest_magnitude(site) > 1e8;
                     }});
  }
  for (const SiteKind& kind : kinds) {
    op.regions.push_back({kind.name,
                          [=](Random& random, Draft item) { draw_into(kind, a.clover, random, item); },
                          [=](Item item) { return holds_for(kind, a.clover, item); }});
  }
  add_twist_regions(op, a.a);
  op.quantities = {{"kappa of the first block",
                    [a](Item item) { return Conditioning(block_of(a, item, 0), item[a.a][0]).condition(); },
                    1, 1 / epsilon(format)}};

  return {op,
          {a.clover, a.inverse},
          a.a,
          [a](const Kernels& kernels, const Arguments& in, double twist, std::size_t stride) {
            kernels.invert(in.count(), twist, a.clover.bind(in.arrays, stride),
                           a.inverse.bind(in.arrays, stride), in.get<std::int32_t>(a.status));
          }};
}

}  // namespace ulpgate::clover
