// Binds a family's set of kernels to its operations, on the SIMD targets and the GPU.
#pragma once

#include <ulpgate/core/format.hpp>
#include <ulpgate/core/stream.hpp>
#include <ulpgate/device/common/target.hpp>
#include <ulpgate/engine/declare/catalog.hpp>

namespace ulpgate {

/// Adds the backends that all families share, without kernels: the SIMD targets, cuda, and the classic ones.
void add_backends(Catalog& catalog);

/// An operation, and how to call it on a family's set of kernels.
template <class Kernels>
struct Declared {
  Operation operation;
  std::function<void(const Kernels&, const Arguments&)> invoke;
};

template <class Kernels>
Kernel bind_kernel(const Declared<Kernels>& declared, std::shared_ptr<const Kernels> kernels) {
  return {[invoke = declared.invoke, kernels = std::move(kernels)](const Arguments& arguments) {
    invoke(*kernels, arguments);
    return 0;
  }};
}

template <class Kernels>
using DeviceFactory = std::unique_ptr<Kernels> (*)(Stream);

template <class Kernels>
using KernelSource = std::function<const Kernels&(const Arguments&)>;

/// Only then is the GPU open, and the stream known. The gate calls on more than one.
template <class Kernels>
KernelSource<Kernels> made_at_first_call(DeviceFactory<Kernels> make) {
  return [make, kernels = std::make_shared<std::map<void*, std::unique_ptr<Kernels>>>()](
             const Arguments& arguments) -> const Kernels& {
    std::unique_ptr<Kernels>& own = (*kernels)[arguments.stream];
    if (!own) own = make(static_cast<Stream>(arguments.stream));
    return *own;
  };
}

template <class Kernels>
Kernel bind_device_kernel(const Declared<Kernels>& declared, DeviceFactory<Kernels> make) {
  const auto call = [invoke = declared.invoke,
                     source = made_at_first_call(make)](const Arguments& arguments) {
    invoke(source(arguments), arguments);
    return 0;
  };
  return {.call = call, .on_device = true};
}

/// Adds the operation, with its kernel on every SIMD target that this processor runs.
template <class Kernels>
void add_simd_kernels(Catalog& catalog, const Declared<Kernels>& declared,
                      const Kernels& (*kernels_of)(Target)) {
  for (const Target target : all_targets) {
    if (!is_supported(target)) continue;
    const std::shared_ptr<const Kernels> borrowed(std::shared_ptr<void>(), &kernels_of(target));
    catalog.add(std::string(name_of(target)), declared.operation, bind_kernel(declared, borrowed));
  }
}

}  // namespace ulpgate
