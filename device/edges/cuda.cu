// The edges kernels on a GPU, where a warp searches for each end of a block.
#include <algorithm>

#include <ulpgate/core/launch.cuh>
#include <ulpgate/device/edges/kernels.hpp>

namespace ulpgate::edges {
namespace {

// The time is that of the dependent loads, so each round cuts the range 128 ways: four rounds for 2^28 items.
constexpr unsigned probes_per_thread = 4;
constexpr unsigned probes = probes_per_thread * warp_threads;

// Ranges travel as kernel arguments, so that a call copies nothing.
struct Batch {
  static constexpr std::size_t most = 16;
  Range ranges[most];
  std::size_t first;
};

/// How many items are at most `key`, or below it. All threads of a warp call it, and get the answer.
__device__ std::uint32_t count_up_to(std::uint32_t n, const std::uint32_t* rxn, std::uint32_t key,
                                     bool inclusive) {
  std::uint32_t first = 0;
  for (std::uint32_t size = n; size > 0;) {
    const std::uint32_t step = (size - 1) / probes + 1;
    bool passed[probes_per_thread];
    ULPGATE_UNROLL
    for (unsigned i = 0; i < probes_per_thread; ++i) {
      const std::uint64_t offset =
          std::uint64_t{i * warp_threads + threadIdx.x % warp_threads + 1} * step - 1;
      const std::uint32_t value = __ldg(rxn + first + (offset < size ? offset : size - 1));
      passed[i] = offset < size && (value < key || (inclusive && value == key));
    }
    std::uint32_t skipped = 0;
    ULPGATE_UNROLL
    for (const bool one : passed)
      skipped += static_cast<std::uint32_t>(__popc(__ballot_sync(full_warp, one))) * step;
    first += skipped;
    size = min(step - 1, size - skipped);
  }
  return first;
}

/// A block of two warps takes one range, an end each, and hands its span to `write`.
template <class Write>
__global__ void __launch_bounds__(2 * warp_threads)
    search_kernel(std::uint32_t n, const std::uint32_t* rxn, const __grid_constant__ Batch batch,
                  Write write) {
  __shared__ std::uint32_t end;
  const bool seeks_end = threadIdx.x >= warp_threads;
  const Range range = batch.ranges[blockIdx.x];
  const std::uint32_t place = count_up_to(n, rxn, seeks_end ? range.high : range.low, seeks_end);
  if (threadIdx.x == warp_threads) end = place;
  __syncthreads();
  if (threadIdx.x == 0) write(batch.first + blockIdx.x, Span{place, end - place});
}

struct WriteEdges {
  __device__ void operator()(std::size_t block, Span span) const {
    edges[2 * block] = span.count == 0 ? 0 : span.start + 1;
    if (2 * block + 1 < count) edges[2 * block + 1] = span.count == 0 ? 0 : span.start + span.count;
  }
  std::uint32_t* edges;
  std::size_t count;
};

struct WriteSpans {
  __device__ void operator()(std::size_t block, Span span) const { spans[block] = span; }
  Span* spans;
};

struct SubtractCounts {
  __device__ void operator()(std::size_t, Span span) const { atomicSub(rest, span.count); }
  std::uint32_t* rest;
};

__global__ void set_kernel(std::uint32_t* place, std::uint32_t value) { *place = value; }

__global__ void descent_kernel(std::uint32_t n, const std::uint32_t* rxn, std::uint32_t* index) {
  for (std::size_t i = global_thread() + 1; i < n; i += std::size_t{gridDim.x} * blockDim.x) {
    if (rxn[i] >= rxn[i - 1]) continue;
    atomicMin(index, static_cast<std::uint32_t>(i));
    return;
  }
}

class CudaKernels final : public Kernels {
 public:
  explicit CudaKernels(Stream stream) : stream_(stream) {}

  void find(std::size_t n, const std::uint32_t* rxn, const Table& table,
            std::uint32_t* edges) const override {
    search(n, rxn, table.blocks(), WriteEdges{edges, table.edge_count()});
  }

  void spans(std::size_t n, const std::uint32_t* rxn, const Table& table, Span* spans,
             std::uint32_t* outside) const override {
    search(n, rxn, table.blocks(), WriteSpans{spans});
    launch(set_kernel, 1, 1, stream_, outside, checked_count(n));
    search(n, rxn, table.covered(), SubtractCounts{outside});
  }

  void sorted_until(std::size_t n, const std::uint32_t* rxn, std::uint32_t* index) const override {
    constexpr unsigned threads = 256;
    launch(set_kernel, 1, 1, stream_, index, checked_count(n));
    launch(descent_kernel, std::min<std::size_t>(blocks_for(n, threads), 8192), threads, stream_,
           checked_count(n), rxn, index);
  }

 private:
  template <class Write>
  void search(std::size_t n, const std::uint32_t* rxn, const std::vector<Range>& ranges, Write write) const {
    for (Batch batch{}; batch.first < ranges.size(); batch.first += Batch::most) {
      const std::size_t count = std::min(Batch::most, ranges.size() - batch.first);
      std::copy_n(&ranges[batch.first], count, batch.ranges);
      launch(search_kernel<Write>, count, 2 * warp_threads, stream_, checked_count(n), rxn, batch, write);
    }
  }

  Stream stream_;
};

}  // namespace

std::unique_ptr<Kernels> cuda_kernels(Stream stream) { return std::make_unique<CudaKernels>(stream); }

}  // namespace ulpgate::edges
