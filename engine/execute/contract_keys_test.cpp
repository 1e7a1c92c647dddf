// Each key of a contract changes the calls or the verdict, or else is refused.
#include <ulpgate/engine/execute/contract_keys.hpp>

#include <gmock/gmock.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/declare/make_kernel.hpp>
#include <ulpgate/engine/files/config.hpp>
#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

// array.shift, with the type of its strides chosen here.
Operation shift_with_strides(std::optional<Element> type) {
  Operation op = catalog().operation("array.shift", Format::f32);
  for (ArraySpec& array : op.arrays) array.stride_type = type;
  op.items("rows", 0, 40);
  op.sizes[1].most = 8;
  return op;
}

// It reports an offset that is lost in `Offset`, and does not go there.
template <class Offset>
int shift_within(std::size_t rows, std::size_t cols, const float* x, std::int64_t x_stride, float* y,
                 std::int64_t y_stride) {
  for (std::int64_t i = 0; i < static_cast<std::int64_t>(rows); ++i) {
    if (static_cast<Offset>(i * x_stride) != i * x_stride) return 1;
    const float* row = x + i * x_stride;
    for (std::size_t j = 0; j < cols; ++j) (y + i * y_stride)[j] = row[j] + row[0];
  }
  return 0;
}

TEST(ContractKeys, AnOffsetPassesAnIntUnlessTheContractSaysThatNoneDoes) {
  for (const Element type : {Element::i32, Element::i64}) {
    const Operation op = shift_with_strides(type);
    const Kernel narrow = make_kernel(shift_within<std::int32_t>);
    EXPECT_EQ(judge_here(op, make_kernel(shift_within<std::int64_t>)).status, Status::pass);
    EXPECT_EQ(judge_here(op, narrow).status, Status::fail);
    const Result limited = judge_here(op, narrow, {.int_offsets = true});
    EXPECT_EQ(limited.status, Status::pass);
    EXPECT_EQ(limited.contract, "offsets fit an int");
    // Up to that limit they are still tried.
    EXPECT_EQ(judge_here(op, make_kernel(shift_within<std::int16_t>), {.int_offsets = true}).status,
              Status::fail);
  }
}

TEST(ContractKeys, AKeyThatAppliesToNothingIsRefused) {
  const Operation& whole = catalog().operation("toy.argmax", Format::u32);
  const Operation dense = shift_with_strides({});
  Operation single = dense;
  single.items("rows", 1, 1);
  const auto expect_refusal = [](const Operation& op, const Contract& contract, const std::string& key) {
    EXPECT_THAT([&] { judge_here(op, {[](const Arguments&) { return 0; }}, contract); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(key)));
  };
  expect_refusal(whole, {.invariant = true}, "'invariant'");
  expect_refusal(single, {.invariant = true}, "'invariant'");
  expect_refusal(dense, {.negative_strides = true}, "'negative_strides'");
  expect_refusal(shift_with_strides(Element::u32), {.negative_strides = true}, "'negative_strides'");
  expect_refusal(dense, {.in_place = {{"y", "z"}}}, "'in_place'");
  Operation fixed = whole;
  for (ArraySpec& array : fixed.arrays) {
    array.axes.erase(array.axes.begin(), array.axes.begin() + (array.has_items ? 1 : 0));
    array.has_items = false;
  }
  expect_refusal(fixed, {.padding = 4}, "'padding'");
  expect_refusal(dense, {.padding_value = 1}, "padding_value");
}

TEST(ContractKeys, EveryKeySurvivesACaseFile) {
  const std::string text =
      "alignment = 32\npadding = 4\npadding_value = nan\nunordered = true\ncompensated = false\n"
      "negative_strides = true\nint_offsets = false\nflushes_subnormals = true\ninvariant = true\n"
      "in_place = {y = \"x\"}\nbudget = 2.5\ncompute = \"f16\"\noperands = \"tf32\"\naccumulate = "
      "\"tensor-fp8\"\n";
  const Terms terms = read_terms(text, "case");
  EXPECT_EQ(terms.stated, contract_key_names());
  EXPECT_EQ(terms.text(), text);
}

TEST(ContractKeys, OnlyAStatedKeyOverrides) {
  Terms terms = read_terms("alignment = 32\ninvariant = true", "entry");
  terms.override_with(read_terms("invariant = false\npadding = 4", "job"));
  EXPECT_EQ(terms.text(), "alignment = 32\npadding = 4\ninvariant = false\n");
}

TEST(ContractKeys, APromiseThatCannotBeCheckedIsNoPass) {
  Catalog own = make_catalog();
  Contract& contract = std::ranges::find(own.backends, "good", &Backend::name)->contract;
  contract.invariant = true;
  Runners runners;
  runners.push_back(open_local_runner(own, "good"));
  const Report report =
      verify(own.select({"toy.scale/f64", "toy.argmax"}), runners, {.effort = Effort::quick});
  for (const Result& result : report.results)
    EXPECT_EQ(result.status, result.operation == "toy.scale" ? Status::pass : Status::inconclusive);
  EXPECT_EQ(report.verdict, Status::inconclusive);
}

}  // namespace
}  // namespace ulpgate::toys
