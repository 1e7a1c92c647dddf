// The arrays of the clover operations, in numbers or in codes, and the scales of their errors.
#pragma once

#include <ulpgate/device/clover/kernels.hpp>
#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/properties/common/values.hpp>

namespace ulpgate::clover {

/// Room for one site of any field.
template <class Real = double>
using SiteValues = std::array<Real, blocks * block_size>;

/// The arrays of one field: its numbers, or its codes and their norms.
struct FieldArrays {
  /// Declares them.
  FieldArrays(Operation& operation, const std::string& name, Content of, Format in, Role as);

  std::size_t group_size() const { return group_size_of(content); }
  std::size_t size() const { return groups_of(content) * group_size(); }

  /// What a site stands for.
  template <class Real = double>
  SiteValues<Real> decoded(Item item) const {
    SiteValues<Real> site{};
    const Values stored = item[values];
    for (std::size_t first = 0; first < size(); first += group_size()) {
      const Real step = norms ? Real(item[*norms][first / group_size()]) / largest_code : Real(1);
      for (std::size_t i = first; i < first + group_size(); ++i)
        site[i] = norms ? step * stored[i] : Real(stored[i]);
    }
    return site;
  }

  /// Stores a site, rounding it to codes if need be.
  void write(Values site, Draft item) const;
  bool is_valid(Item item) const;
  Field bind(void* const* arrays, std::size_t stride) const;

  Content content;
  Format format;
  Role role;
  ArrayId values{};
  std::optional<ArrayId> norms;
};

struct TwistArrays {
  ArrayId a;
  FieldArrays clover;
  std::optional<FieldArrays> inverse;
  FieldArrays psi;
  FieldArrays out;
};

/// The twist's formula on absolute values.
struct TwistScales {
  /// The largest entry of the result, and of any stage before the half.
  double result = 0;
  double largest_stage = 0;
  /// The largest row sum of |B|, or 1.
  double inverse_norm = 1;
};

TwistScales scales_of(const TwistArrays& arrays, Item item);

struct InvertArrays {
  ArrayId a;
  FieldArrays clover;
  FieldArrays inverse;
  ArrayId status;
};

/// The extreme eigenvalues of A^2 + a^2.
struct Conditioning {
  Conditioning(Values block, double a);

  double condition() const { return least > 0 ? static_cast<double>(most / least) : HUGE_VAL; }
  bool is_promised(Format format) const { return condition() * epsilon(format) <= 1.0 / 16; }

  long double least = 0;
  long double most = 0;
};

bool has_zero_row(Values block);

struct RecodeArrays {
  std::optional<ArrayId> given_norm;
  FieldArrays from;
  FieldArrays to;
};

void add_reference(Operation& operation, const TwistArrays& arrays);
void add_reference(Operation& operation, const InvertArrays& arrays);
void add_reference(Operation& operation, const RecodeArrays& arrays);

/// Decodes a q16 output that is made from `source`, and judges its form, and its bias in `region`.
void judge_as_codes(Operation& operation, const FieldArrays& source, const FieldArrays& output,
                    const std::string& region);

}  // namespace ulpgate::clover
