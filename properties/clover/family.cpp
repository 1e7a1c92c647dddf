// Adds the clover operations to a catalog, with our kernels on their own layout.
#include <ulpgate/properties/clover/family.hpp>

#include <ulpgate/engine/execute/workspace.hpp>
#include <ulpgate/engine/gpu/cuda_device.hpp>
#include <ulpgate/fixtures/flawed/clover/plain.hpp>

namespace ulpgate::clover {
namespace {

double parameter_of(const FieldOperation& declared, const Arguments& in, const Workspace& memory) {
  if (!declared.parameter) return 0;
  const Element element = declared.operation[*declared.parameter].element;
  double stored = 0;
  double value = 0;
  memory.copy(&stored, in.get<void>(*declared.parameter), size_of(element));
  load_elements(element, &stored, {&value, 1});
  return value;
}

// Our kernels run on their own layout. The library's conversions take the call's arrays there and back.
Kernel on_own_layout(const std::shared_ptr<const FieldOperation>& declared,
                     const KernelSource<Kernels>& source, Device& (*device)()) {
  const auto prepare = [=](const Arguments& in) -> PreparedCall {
    const std::size_t stride = device != nullptr ? fastest_gpu_stride : fastest_cpu_stride;
    const auto memory = std::make_shared<Workspace>(device != nullptr ? &device() : nullptr, stride);
    const Kernels* kernels = &source(in);
    const std::vector<void*> plain(in.arrays, in.arrays + declared->operation.arrays.size());
    std::vector<void*> tiled = plain;
    for (const FieldArrays& field : declared->fields) {
      for (const std::optional<ArrayId> array : {std::optional(field.values), field.norms}) {
        if (array)
          tiled[static_cast<std::size_t>(*array)] =
              memory->allocate<std::byte>(in.count(), declared->operation[*array].bytes({1}));
      }
      if (field.role == Role::input)
        kernels->convert(in.count(), field.content, field.bind(plain.data(), plain_stride),
                         field.bind(tiled.data(), stride), {});
    }
    const double parameter = parameter_of(*declared, in, *memory);
    const auto run = [=, n = in.count(), keep = memory] {
      declared->invoke(*kernels, {{&n, 1}, tiled.data()}, parameter, stride);
      return 0;
    };
    const auto fetch = [=, n = in.count()] {
      for (const FieldArrays& field : declared->fields) {
        if (field.role == Role::output)
          kernels->convert(n, field.content, field.bind(tiled.data(), stride),
                           field.bind(plain.data(), plain_stride), {});
      }
      if (memory->device() != nullptr) memory->device()->synchronize();
      return 0;
    };
    return {run, fetch};
  };
  return {RunAndFetch{prepare}, prepare, device != nullptr};
}

}  // namespace

Declared<Kernels> on_plain_layout(const FieldOperation& declared, Device& (*device)()) {
  return {declared.operation, [declared, device](const Kernels& kernels, const Arguments& in) {
            const Workspace memory(device != nullptr ? &device() : nullptr, 1);
            declared.invoke(kernels, in, parameter_of(declared, in, memory), plain_stride);
          }};
}

std::vector<FieldOperation> declare_operations() {
  std::vector<FieldOperation> all;
  for (const bool inverse : {false, true}) {
    for (const Format format : {Format::f64, Format::f32, Format::q16})
      all.push_back(declare_twist(format, inverse));
  }
  for (const Format format : {Format::f64, Format::f32}) all.push_back(declare_invert(format));
  for (const Content content : {Content::spinors, Content::clover})
    all.push_back(declare_pack(content, false));
  all.push_back(declare_pack(Content::clover, true));
  for (const Content content : {Content::spinors, Content::clover}) all.push_back(declare_unpack(content));
  return all;
}

void add_family(Catalog& catalog) {
  const std::shared_ptr<const Kernels> classic = plain_kernels(classic_flaws);
  for (FieldOperation& one : declare_operations()) {
    const auto declared = std::make_shared<const FieldOperation>(std::move(one));
    for (const Target target : all_targets) {
      if (!is_supported(target)) continue;
      const KernelSource<Kernels> source = [target](const Arguments&) -> const Kernels& {
        return simd_kernels(target);
      };
      catalog.add(std::string(name_of(target)), declared->operation,
                  on_own_layout(declared, source, nullptr));
    }
    catalog.add("classic", declared->operation, bind_kernel(on_plain_layout(*declared), classic));
#ifdef ULPGATE_HAS_CUDA
    catalog.add("cuda", declared->operation,
                on_own_layout(declared, made_at_first_call(cuda_kernels), cuda_device));
    catalog.add("classic-cuda", declared->operation,
                bind_device_kernel(on_plain_layout(*declared, cuda_device), classic_cuda_kernels));
#endif
  }
}

}  // namespace ulpgate::clover
