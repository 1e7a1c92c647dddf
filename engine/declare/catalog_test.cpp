// A catalog refuses declarations and kernels that do not fit.
#include <gmock/gmock.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

template <class... Parameters>
void nothing(std::size_t, Parameters...) {}

auto is_refused_with(const char* words) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

TEST(Catalog, ChecksAKernelsParameters) {
  const auto adding = [](const char* name, const Kernel& kernel) {
    return [=] { Catalog().add("mine", catalog().operation(name, Format::f32), kernel); };
  };
  EXPECT_NO_THROW(adding("array.add", make_kernel(nothing<const float*, float*>))());
  EXPECT_THAT(adding("array.add", make_kernel(nothing<const float*>)),
              is_refused_with("has 2 parameters; it needs (size_t n, const float *x, float *y)"));
  EXPECT_THAT(adding("array.add", make_kernel(nothing<const double*, float*>)),
              is_refused_with("type for x"));
  EXPECT_THAT(adding("array.add", make_kernel(nothing<const int*, float*>)), is_refused_with("type for x"));
  EXPECT_THAT(adding("array.add", make_kernel(nothing<const float*, const float*>)),
              is_refused_with("type for y"));
  EXPECT_THAT(
      adding("array.shift", make_kernel(nothing<std::size_t, const float*, int, float*, std::int64_t>)),
      is_refused_with("type for x_stride"));
}

TEST(Catalog, RefusesASecondDeclarationThatDiffers) {
  const Operation& first = catalog().operation("array.add", Format::f32);
  const Kernel kernel = make_kernel(nothing<const float*, float*>);
  const auto adding = [&](const Operation& second, const char* backend) {
    return [=] {
      Catalog own;
      own.add("one", first, kernel);
      own.add(backend, second, kernel);
    };
  };
  // Declared anew, and so no copy of the first.
  const Operation again = make_catalog().operation("array.add", Format::f32);
  EXPECT_NO_THROW(adding(again, "two")());
  EXPECT_THAT(adding(first, "one"), is_refused_with("two kernels"));
  Operation changed = first;
  changed.budget = at_most(9);
  EXPECT_THAT(adding(changed, "two"), is_refused_with("budget"));
  changed = again;
  changed.references.assign(again.references.size(), [](Item, std::span<Wanted>) { return true; });
  EXPECT_THAT(adding(changed, "two"), is_refused_with("reference"));
}

}  // namespace
}  // namespace ulpgate::toys
