// The clover library gives the same values in every format and stride, and in place.
#include <gtest/gtest.h>

#include <ulpgate/device/clover/kernels.hpp>
#include <ulpgate/properties/common/testing/library.hpp>

namespace ulpgate::clover {
namespace {

using namespace subjects;

constexpr std::size_t sites = 37;
constexpr std::byte unused{0x5a};

class Fields {
 public:
  Fields(const Kernels& kernels, Workspace& memory) : kernels_(kernels), memory_(memory) {}

  static std::size_t values_in(Content content, std::size_t stride) {
    return padded_count(sites, stride) * groups_of(content) * group_size_of(content);
  }

  Field blank(Content content, Format format, std::size_t stride) const {
    void* values =
        memory_.upload<std::byte>(std::vector(values_in(content, stride) * sizeof(double), unused));
    if (format == Format::q16)
      return {static_cast<std::int16_t*>(values),
              memory_.allocate<float>(padded_count(sites, stride), blocks), stride};
    return format == Format::f64 ? Field(static_cast<double*>(values), stride)
                                 : Field(static_cast<float*>(values), stride);
  }

  Field converted(Content content, ConstField from, Format format, std::size_t stride) const {
    const Field to = blank(content, format, stride);
    kernels_.convert(sites, content, from, to, {});
    return to;
  }

  Field from_plain(Content content, const std::vector<double>& values, Format format,
                   std::size_t stride) const {
    return converted(content, ConstField(memory_.upload<double>(values)), format, stride);
  }

  std::vector<double> to_plain(Content content, ConstField field) const {
    return download(memory_,
                    static_cast<const double*>(converted(content, field, Format::f64, plain_stride).values),
                    values_in(content, 1));
  }

 private:
  const Kernels& kernels_;
  Workspace& memory_;
};

TEST(CloverLibrary, ConvertsBetweenAllFormatsAndStrides) {
  NamedCall inputs = NamedCall::draw("clover.twist/f64", sites, 0);
  for_each_library(
      simd_kernels, ULPGATE_IF_CUDA(cuda_kernels),
      [&](const Kernels& kernels, Workspace& memory, const std::string& name) {
        const Fields fields(kernels, memory);
        for (const Format first : {Format::f64, Format::f32, Format::q16}) {
          for (const Format second : {Format::f64, Format::f32, Format::q16}) {
            const Field there = fields.converted(
                Content::clover, fields.from_plain(Content::clover, inputs["clover"], first, 16), second, 50);
            const Format coarser = std::max(first, second);
            const double step = coarser == Format::q16   ? 0.56 / largest_code
                                : coarser == Format::f32 ? 0x1p-24
                                                         : 0;
            EXPECT_LE(largest_difference(fields.to_plain(Content::clover, there), inputs["clover"]), step)
                << name;
          }
        }
      });
}

TEST(CloverLibrary, GivesTheSameBitsAtAnyStrideAndInPlace) {
  NamedCall inputs = NamedCall::draw("clover.twist_inverse/f64", sites, 0);
  for_each_library(
      simd_kernels, ULPGATE_IF_CUDA(cuda_kernels),
      [&](const Kernels& kernels, Workspace& memory, const std::string& name) {
        const Fields fields(kernels, memory);
        for (const Format format : {Format::f64, Format::f32, Format::q16}) {
          const auto run = [&](std::size_t stride, bool in_place) {
            const Field clover = fields.from_plain(Content::clover, inputs["clover"], format, stride);
            const Field inverse = in_place ? fields.converted(Content::clover, clover, format, stride)
                                           : fields.blank(Content::clover, format, stride);
            if (format != Format::q16)
              kernels.invert(sites, 0.3, in_place ? inverse : clover, inverse,
                             memory.allocate<std::int32_t>(sites, blocks));
            const Field psi = fields.from_plain(Content::spinors, inputs["psi"], format, stride);
            const Field middle = in_place ? psi : fields.blank(Content::spinors, format, 7);
            kernels.twist(sites, 0.3, clover, psi, middle);
            kernels.twist_inverse(sites, 0.1, clover, format == Format::q16 ? clover : inverse, middle, psi);
            return fields.to_plain(Content::spinors, psi);
          };
          const std::vector<double> plain = run(plain_stride, false);
          for (const std::size_t stride : {1, 16, 32, 37, 100}) {
            for (const bool in_place : {false, true})
              EXPECT_EQ(largest_difference(run(stride, in_place), plain), 0) << name << " " << stride;
          }
        }
      });
}

TEST(CloverLibrary, LeavesTheRestOfALargeStrideAlone) {
  constexpr std::size_t stride = 100;
  NamedCall inputs = NamedCall::draw("clover.twist/f64", sites, 0);
  for_each_library(
      simd_kernels, ULPGATE_IF_CUDA(cuda_kernels),
      [&](const Kernels& kernels, Workspace& memory, const std::string& name) {
        const Fields fields(kernels, memory);
        const Field out = fields.blank(Content::spinors, Format::f64, stride);
        const Field psi = fields.from_plain(Content::spinors, inputs["psi"], Format::f64, stride);
        kernels.twist(sites, 0.3, fields.from_plain(Content::clover, inputs["clover"], Format::f64, stride),
                      psi, out);
        const auto bits =
            download(memory, static_cast<const std::uint64_t*>(out.values), spinor_size * stride);
        for (std::size_t i = 0; i < bits.size(); ++i)
          ASSERT_EQ(bits[i] == 0x5a5a5a5a5a5a5a5aU, i % stride >= sites) << name << " " << i;
        EXPECT_THROW(kernels.twist(sites, 0, fields.blank(Content::clover, Format::f32, 1), psi, out),
                     std::invalid_argument);
      });
}

}  // namespace
}  // namespace ulpgate::clover
