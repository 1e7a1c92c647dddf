// Each clover operation's exact values, with the scale and allowance of each.
#include <algorithm>

#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/properties/clover/arrays.hpp>
#include <ulpgate/reference/clover.hpp>

namespace ulpgate::clover {
namespace {

// Gives one group of a q16 output its norm, and each of its values half a step. Returns the norm.
template <class Real>
double set_norm(const FieldArrays& field, std::size_t group, std::optional<double> given, Answer<Real> out) {
  using std::abs;
  Real& norm = out[field.norms.value()][group];
  for (const Real& value : out[field.values].subspan(group * field.group_size(), field.group_size())) {
    if (abs(value) > norm) norm = abs(value);
  }
  if (given) norm = *given;
  for (Wanted& wanted : out.tolerance(field.values).subspan(group * field.group_size(), field.group_size())) {
    wanted.allowance += static_cast<double>(norm) / largest_code / 2;
  }
  return static_cast<double>(norm);
}

}  // namespace

void add_reference(Operation& operation, const TwistArrays& a) {
  const auto formula = [a]<class Real>(Item in, Answer<Real> out) {
    const SiteValues<Real> values = a.psi.decoded<Real>(in);
    reference::Spinor<Real> psi;
    for (std::size_t i = 0; i < psi.size(); ++i) psi[i] = {values[2 * i], values[2 * i + 1]};
    const auto result =
        reference::twist<Real>(in[a.a][0], a.clover.decoded<Real>(in).data(),
                               a.inverse ? a.inverse->decoded<Real>(in).data() : nullptr, psi);
    for (std::size_t i = 0; i < result.size(); ++i) result[i].store(&out[a.out.values][2 * i]);

    const TwistScales scales = scales_of(a, in);
    for (const std::optional<ArrayId> array : {std::optional(a.out.values), a.out.norms}) {
      for (Wanted& wanted : array ? out.tolerance(*array) : std::span<Wanted>()) {
        wanted.scale = scales.result;
        wanted.allowance *= std::max(1.0, scales.inverse_norm);
      }
    }
    if (a.out.norms) set_norm(a.out, 0, {}, out);
  };
  // Only B can magnify what an underflow loses, and the allowance grows with B.
  set_screened_reference<Cancellation::harmless>(operation, formula, Underflow::harmless);
}

void add_reference(Operation& operation, const InvertArrays& a) {
  set_screened_reference<Cancellation::harmless>(operation, [a]<class Real>(Item in, Answer<Real> out) {
    const double twist = in[a.a][0];
    for (std::size_t block = 0; block < blocks; ++block) {
      const Values given = in[a.clover.values].subspan(block * block_size, block_size);
      const std::span<Real> inverse = out[a.inverse.values].subspan(block * block_size, block_size);
      const Conditioning conditioning(given, twist);
      double scale = unjudged;
      if (conditioning.is_promised(a.clover.format)) {
        const auto matrix = reference::unpack_block(&a.clover.decoded<Real>(in)[block * block_size]);
        reference::pack_block(reference::invert_block<Real>(twist, matrix), inverse.data());
        // A positive definite matrix has its largest entry on its diagonal.
        scale = std::min(static_cast<double>(std::ranges::max(inverse.first(6))) * conditioning.condition(),
                         largest_finite(Format::f64));
      } else if (twist == 0 && has_zero_row(given)) {
        out[a.status][block] = 1;
      } else {
        out.tolerance(a.status)[block].scale = unjudged;
      }
      for (Wanted& wanted : out.tolerance(a.inverse.values).subspan(block * block_size, block_size))
        wanted.scale = scale;
    }
  });
}

void add_reference(Operation& operation, const RecodeArrays& a) {
  set_screened_reference<Cancellation::harmless>(operation, [a]<class Real>(Item in, Answer<Real> out) {
    std::copy_n(a.from.decoded<Real>(in).begin(), a.to.size(), out[a.to.values].begin());
    for (std::size_t group = 0; a.to.norms && group < groups_of(a.to.content); ++group) {
      const double norm =
          set_norm(a.to, group, a.given_norm ? std::optional(in[*a.given_norm][0]) : std::nullopt, out);
      out.tolerance(*a.to.norms)[group].scale = norm;
      for (Wanted& wanted : out.tolerance(a.to.values).subspan(group * a.to.group_size(), a.to.group_size()))
        wanted.scale = norm;
    }
  });
}

}  // namespace ulpgate::clover
