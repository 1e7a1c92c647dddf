// The clover family: twisting, inverting, and packing into 16 bits.
#pragma once

#include <ulpgate/properties/clover/arrays.hpp>
#include <ulpgate/properties/common/backends.hpp>

namespace ulpgate::clover {

/// An operation, and how to call it on fields of any stride.
struct FieldOperation {
  Operation operation;
  std::vector<FieldArrays> fields;
  /// The number that the call shares: the twist, or a given norm.
  std::optional<ArrayId> parameter;
  std::function<void(const Kernels&, const Arguments&, double parameter, std::size_t stride)> invoke;
};

FieldOperation declare_twist(Format format, bool inverse);
FieldOperation declare_invert(Format format);
FieldOperation declare_pack(Content content, bool with_norm);
FieldOperation declare_unpack(Content content);
std::vector<FieldOperation> declare_operations();

/// Calls the kernels on the plain arrays, which are in the host's memory unless there is a device.
Declared<Kernels> on_plain_layout(const FieldOperation& declared, Device& (*device)() = nullptr);

void add_family(Catalog& catalog);

}  // namespace ulpgate::clover
