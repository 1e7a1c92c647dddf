#include <ulpgate/engine/gpu/cuda_sparse_memory.hpp>

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>

namespace ulpgate {
namespace {

// The runtime has loaded the driver. Linking to it would keep the program from starting where there is none.
template <class Function, class... Values>
bool call_driver(const char* name, Values... values) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  auto* function = reinterpret_cast<Function*>(dlsym(driver, name));
  return function != nullptr && function(values...) == CUDA_SUCCESS;
}
#define ULPGATE_DRIVER(name, ...) call_driver<decltype(name)>(#name, __VA_ARGS__)

class SparseMemory {
 public:
  SparseMemory() {
    properties_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties_.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    cudaGetDevice(&properties_.location.id);
  }
  ~SparseMemory() {
    for (const ByteRange& part : mapped_) ULPGATE_DRIVER(cuMemUnmap, base_ + part.offset, part.bytes);
    if (base_ != 0) ULPGATE_DRIVER(cuMemAddressFree, base_, bytes_);
  }
  SparseMemory(const SparseMemory&) = delete;
  SparseMemory& operator=(const SparseMemory&) = delete;

  bool reserve(std::size_t bytes) {
    if (!ULPGATE_DRIVER(cuMemGetAllocationGranularity, &page_, &properties_,
                        CU_MEM_ALLOC_GRANULARITY_MINIMUM))
      return false;
    bytes_ = round_up(bytes);
    return ULPGATE_DRIVER(cuMemAddressReserve, &base_, bytes_, 0, 0, 0);
  }

  bool map(ByteRange part) {
    const std::size_t mapped_end = mapped_.empty() ? 0 : mapped_.back().offset + mapped_.back().bytes;
    const std::size_t first = std::max(part.offset / page_ * page_, mapped_end);
    const std::size_t end = round_up(part.offset + part.bytes);
    if (first >= end) return true;
    CUmemGenericAllocationHandle memory = 0;
    if (!ULPGATE_DRIVER(cuMemCreate, &memory, end - first, &properties_, 0)) return false;
    const bool is_mapped = ULPGATE_DRIVER(cuMemMap, base_ + first, end - first, 0, memory, 0);
    // The mapping keeps it from here on.
    ULPGATE_DRIVER(cuMemRelease, memory);
    if (!is_mapped) return false;
    mapped_.push_back({first, end - first});
    const CUmemAccessDesc access{properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return ULPGATE_DRIVER(cuMemSetAccess, base_ + first, end - first, &access, 1);
  }

  std::byte* base() const { return reinterpret_cast<std::byte*>(base_); }

 private:
  std::size_t round_up(std::size_t bytes) const { return (bytes + page_ - 1) / page_ * page_; }

  CUmemAllocationProp properties_{};
  std::size_t page_ = 1;
  CUdeviceptr base_ = 0;
  std::size_t bytes_ = 0;
  std::vector<ByteRange> mapped_;
};

}  // namespace

std::shared_ptr<std::byte> reserve_on_gpu(std::size_t bytes, std::span<const ByteRange> parts) {
  const auto memory = std::make_shared<SparseMemory>();
  if (!memory->reserve(bytes) ||
      !std::ranges::all_of(parts, [&](ByteRange part) { return memory->map(part); }))
    return nullptr;
  return {memory, memory->base()};
}

}  // namespace ulpgate
