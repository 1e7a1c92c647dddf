// In every family, a NaN stays visible and in its item, and threads change no bit.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/device/common/chunks.hpp>
#include <ulpgate/device/stout/smearer.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/fixtures/synthetic/simulate.hpp>
#include <ulpgate/properties/common/testing/subjects.hpp>

namespace ulpgate::subjects {
namespace {

bool is_finite(const Operation& operation, Item output) {
  return std::ranges::all_of(operation.arrays_of(Role::output), [&](ArrayId id) {
    return std::ranges::all_of(output[id], [](double value) { return std::isfinite(value); });
  });
}

void expect_contained(const NamedCall& clean, ArrayId array, double poison, const Backend& backend) {
  constexpr std::size_t victim = 5;
  const Operation& operation = *clean.operation;
  NamedCall dirty = clean;
  Draft(dirty.call, victim)[array].back() = poison;
  const Call before = clean.run(backend).call;
  const Call after = dirty.run(backend).call;
  EXPECT_FALSE(is_finite(operation, Item(after, operation.has_item_results() ? victim : 0)));
  for (std::size_t item = 0; item < after.count() && operation.has_item_results(); ++item) {
    for (const ArrayId id : operation.measured_outputs()) {
      EXPECT_TRUE(item == victim || std::ranges::equal(Item(before, item)[id], Item(after, item)[id]))
          << "item " << item;
    }
  }
}

TEST(OurKernels, KeepANonFiniteItemVisibleAndToItself) {
  for (const Operation& operation : catalog().operations) {
    // Their items share inputs, so one value reaches several.
    if (operation.has_sized_shapes()) continue;
    const NamedCall clean = NamedCall::draw(operation.key(), 19, 0);
    for (const ArrayId array : operation.arrays_of(Role::input)) {
      if (operation[array].scope == Scope::call || !is_floating(operation[array].element)) continue;
      for (const Backend* backend : backends()) {
        SCOPED_TRACE(operation.key() + " " + operation[array].name + " " + backend->name);
        for (const double poison : {std::nan(""), HUGE_VAL}) expect_contained(clean, array, poison, *backend);
      }
    }
  }
}

TEST(OurKernels, GiveTheSameBitsOnAnyNumberOfThreads) {
  for (const char* key :
       {"phylo.evaluate/f64", "phylo.derivatives/f64", "stout.coefficients/f32", "clover.pack/q16"}) {
    NamedCall inputs = NamedCall::draw(key, 101, 0);
    inputs.call =
        written_out(*inputs.operation, repeat_items(*inputs.operation, inputs.call, 3 * chunk_items + 5));
    const ArrayId output = inputs.operation->arrays_of(Role::output)[0];
    const Backend& backend = *catalog().find_backend("scalar");
    set_kernel_threads(1);
    const Call alone = inputs.run(backend).call;
    set_kernel_threads(3);
    EXPECT_TRUE(inputs.run(backend).call[output] == alone[output]) << key;
  }
}

TEST(OurKernels, SmearALatticeOfManyTasksAlikeOnAnyNumberOfThreads) {
  const stout::Lattice lattice{{18, 6, 18, 3}};
  const auto smeared_on = [&](std::size_t threads) {
    stout::Field field = stout::generate_field(lattice, 1, 0.5);
    set_kernel_threads(threads);
    const auto smearer = stout::simd_smearer(lattice, field.links.data());
    smearer->step(0.1, false);
    double plaquette = 0;
    smearer->plaquette(&plaquette);
    return std::pair(field.links, plaquette);
  };
  EXPECT_TRUE(smeared_on(1) == smeared_on(3));
}

TEST(OurKernels, KeepANonFiniteLinkVisibleInThePlaquette) {
  for (const double poison : {std::nan(""), HUGE_VAL}) {
    stout::Field field = stout::generate_field({{3, 3, 3, 3}}, 1);
    field.links.back() = poison;
    const auto smearer = stout::simd_smearer(field.lattice, field.links.data());
    smearer->step(0.1, false);
    double plaquette = 0;
    smearer->plaquette(&plaquette);
    EXPECT_FALSE(std::isfinite(plaquette));
  }
}

}  // namespace
}  // namespace ulpgate::subjects
