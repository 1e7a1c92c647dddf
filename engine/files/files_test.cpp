// Arrays and calls come back whole from their files.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/worker/inspect_code.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/files/npy.hpp>
#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/testing/toys.hpp>
#include <ulpgate/reports/record/files.hpp>

namespace ulpgate::toys {
namespace {

RC_GTEST_PROP(Files, AnArrayComesBackFromNpy, (std::uint64_t seed)) {
  Random random(seed);
  const auto element = static_cast<Element>(random.below(enum_names(Element{}).size()));
  const std::vector<std::size_t> shape{random.below(5), 1 + random.below(3)};
  std::vector<double> values(shape[0] * shape[1]);
  for (double& value : values) value = round_to(element, random.sign() * random.logarithmic(1e-44, 1e38));
  const NpyArray array = parse_npy(format_npy(element, shape, values), "file", element);
  RC_ASSERT(array.type == numpy_type(element));
  RC_ASSERT(array.shape == shape);
  RC_ASSERT(std::ranges::equal(array.values, values, same_value));
}

RC_GTEST_PROP(Files, ACallComesBackFromItsCase, (std::uint64_t seed)) {
  const Operation& operation =
      catalog()
          .operations[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, catalog().operations.size()))];
  const Sweep sweep(operation, seed, Effort::quick);
  const Call call = written_out(operation, sweep.batch(seed % sweep.size()).call);
  const Call loaded = written_out(operation, load_case(operation, save_case(operation, call), "file"));
  RC_ASSERT(loaded.sizes == call.sizes);
  RC_ASSERT(loaded.strides == call.strides);
  for (const ArrayId array : operation.arrays_of(Role::input))
    RC_ASSERT(std::ranges::equal(loaded[array], call[array], same_value));
}

TEST(Files, ALongCallThatRepeatsIsSavedAsOneRound) {
  const Operation& operation = catalog().operation("array.shift", Format::f32);
  const Call call = repeat_items(operation, Sweep(operation, 1, Effort::quick).sample(0, 7).call, 65'537);
  const SavedCase saved = save_case(operation, call);
  EXPECT_EQ(saved.period, 7U);
  EXPECT_EQ(saved.inputs.at(0).values.size(), 7 * call.sizes[1]);
  const Call loaded = load_case(operation, saved, "file");
  EXPECT_TRUE(written_out(operation, loaded)[ArrayId{0}] == written_out(operation, call)[ArrayId{0}]);
}

TEST(Files, ALibraryWithANameOutsideItIsRefused) {
  const std::string library = read_file(STAGED_PLUGIN);
  const std::filesystem::path folder = make_temporary_folder();
  std::size_t refused = 0;
  // The dynamic symbols lie in the first page.
  for (std::size_t at = 0; at < 4096; at += 8) {
    write_file(folder / "corrupt.so", std::string(library).replace(at, 4, "\xff\xff\xff\x7f"));
    try {
      exported_names(folder / "corrupt.so");
    } catch (const InputError&) {
      ++refused;
    }
  }
  std::filesystem::remove_all(folder);
  EXPECT_GE(refused, exported_names(STAGED_PLUGIN).size());
}

}  // namespace
}  // namespace ulpgate::toys
