// Names the built-in backends, and says why one cannot run here.
#include <ulpgate/properties/common/backends.hpp>

#include <ulpgate/engine/gpu/cuda_device.hpp>

namespace ulpgate {
namespace {

std::string cuda_obstacle() {
#ifdef ULPGATE_HAS_CUDA
  try {
    cuda_device();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return why_gpu_cannot_load();
#else
  return "ulpgate was built without nvcc";
#endif
}

}  // namespace

void add_backends(Catalog& catalog) {
  constexpr Contract ours{.compensated = true};
  for (const Target target : all_targets) {
    const auto obstacle = [target]() -> std::string {
      if (is_supported(target)) return "";
      return is_compiled(target) ? "this processor lacks these instructions"
                                 : "it is for another architecture";
    };
    catalog.backends.push_back({std::string(name_of(target)), "simd", !is_compiled(target), ours, obstacle});
  }
  catalog.backends.push_back({.name = "cuda", .contract = ours});
  catalog.backends.push_back({.name = "classic", .only_when_named = true});
  catalog.backends.push_back({.name = "classic-cuda", .only_when_named = true});
#ifdef ULPGATE_HAS_CUDA
  catalog.device = cuda_device;
#endif
  for (const char* name : {"cuda", "classic-cuda"}) catalog.backend(name).obstacle = cuda_obstacle;
}

}  // namespace ulpgate
