// The twist is linear, commutes with gamma 5, and is undone by its inverse, on every backend.
#include <numeric>

#include <ulpgate/properties/common/testing/laws.hpp>

namespace ulpgate::clover {
namespace {

using namespace subjects;

// With A near 1, |a| up to 1 and Gaussian psi, the formula on absolute values stays under 32.
constexpr double tolerance = 8 * 32;

NamedCall any_twist(Format format) {
  const std::size_t count = any_count();
  return NamedCall::draw(key_of("clover.twist", format), count, any_variant());
}

std::vector<double> twist(const Backend& backend, NamedCall inputs, const std::vector<double>& psi) {
  inputs["psi"] = psi;
  return inputs.run(backend)["out"];
}

std::vector<double> another_spinor(const NamedCall& inputs) {
  return NamedCall::draw(inputs.operation->key(), inputs.call.count(), any_variant())["psi"];
}

RC_GTEST_PROP(CloverLaws, TwistInverseUndoesTwist, ()) {
  const Backend& backend = any_backend();
  const Format format = any_format();
  NamedCall forward = any_twist(format);
  NamedCall invert = NamedCall::draw(key_of("clover.invert", format), forward.call.count(), 0);
  NamedCall back = NamedCall::draw(key_of("clover.twist_inverse", format), forward.call.count(), 0);
  invert["a"] = forward["a"];
  back["a"] = {-forward["a"][0]};
  back["clover"] = invert["clover"] = forward["clover"];
  back["inverse"] = invert.run(backend)["inverse"];
  // A's eigenvalues lie within 0.5 of 1, so the condition number is under 9.
  RC_ASSERT(largest_difference(twist(backend, back, forward.run(backend)["out"]), forward["psi"]) <=
            9 * tolerance * epsilon(format));
}

RC_GTEST_PROP(CloverLaws, TheAdjointHasTheOppositeTwist, ()) {
  const Backend& backend = any_backend();
  const Format format = any_format();
  NamedCall inputs = any_twist(format);
  const std::vector<double> phi = another_spinor(inputs);
  const std::vector<double> forward = inputs.run(backend)["out"];
  multiply_by(inputs["a"], -1);
  const std::vector<double> adjoint = twist(backend, inputs, phi);
  const auto overlap = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.begin() + 24, b.begin(), 0.0);
  };
  RC_ASSERT(std::abs(overlap(phi, forward) - overlap(adjoint, inputs["psi"])) <=
            24 * tolerance * epsilon(format));
}

RC_GTEST_PROP(CloverLaws, TwistIsLinear, ()) {
  const Backend& backend = any_backend();
  const Format format = any_format();
  NamedCall inputs = any_twist(format);
  const auto combine = [](std::vector<double> a, const std::vector<double>& b) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] -= 0.75 * b[i];
    return a;
  };
  const std::vector<double> phi = another_spinor(inputs);
  RC_ASSERT(largest_difference(twist(backend, inputs, combine(inputs["psi"], phi)),
                               combine(inputs.run(backend)["out"], twist(backend, inputs, phi))) <=
            tolerance * epsilon(format));
}

// R^T Gamma R / 2 exchanges spins 0 and 1 with 2 and 3.
RC_GTEST_PROP(CloverLaws, TwistCommutesWithGamma5, ()) {
  const Backend& backend = any_backend();
  NamedCall inputs = any_twist(any_format());
  const auto gamma5 = [](std::vector<double> psi) {
    for (auto site = psi.begin(); site != psi.end(); site += 24) std::rotate(site, site + 12, site + 24);
    return psi;
  };
  RC_ASSERT(largest_difference(twist(backend, inputs, gamma5(inputs["psi"])),
                               gamma5(inputs.run(backend)["out"])) == 0);
}

}  // namespace
}  // namespace ulpgate::clover
