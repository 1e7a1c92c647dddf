// One ceiling moves the operation's bytes, and the other does as much arithmetic as its formula has.
#include <ulpgate/bench/roofline.hpp>

#include <ulpgate/bench/gpu_kernels.hpp>
#include <ulpgate/bench/timings.hpp>

namespace ulpgate {
namespace {

void add_ceilings(const Operation& operation, Workload& load, const BenchRequest& request,
                  std::vector<Contender>& contenders) {
  const auto add = [&](const char* backend, const std::function<void()>& run) {
    contenders.push_back({request.benchmark(backend), run});
  };
  // Unless a formula states it, a whole-array kernel may be a search that skips nearly all of its bytes.
  const bool moves_all = operation.splits_items() || !operation.formula.empty();
  const double flops = operation.flops ? operation.flops(load.sizes()) : 0;
  Device* device = load.memory().device();
  if (device == nullptr) {
    if (moves_all) add("ceiling", load.prepare(cpu_ceiling(operation, load.sizes())).run);
    if (flops > 0)
      add(arithmetic_peak, [flops, format = operation.format] { spend_at_cpu_peak(flops, format); });
    return;
  }
  const GpuKernels& kernels = GpuKernels::on(*device);
  std::size_t bytes = 0;
  for (const ArraySpec& array : operation.arrays) bytes += array.bytes(load.sizes());
  moves_all ? add("ceiling-cuda", copy_on_gpu(*device, bytes))
            : add("empty-launch", [&] { kernels.do_nothing(); });
  if (flops > 0) add(gpu_arithmetic_peak, kernels.spending(flops, operation.format));
}

}  // namespace

std::function<void()> copy_on_gpu(Device& device, std::size_t bytes) {
  const std::size_t half = round_up(bytes / 2, largest_alignment);
  return [&kernels = GpuKernels::on(device), half, both = device.allocate(2 * half)] {
    kernels.copy(both.get() + half, both.get(), half);
  };
}

void time_beside_ceilings(const Operation& operation, Workload& load, const BenchRequest& request,
                          std::vector<Contender> contenders, Timer& timer) {
  if (request.has_ceilings) add_ceilings(operation, load, request, contenders);
  for (Contender& contender : contenders) {
    contender.items = load.count();
    contender.bytes = operation.splits_items() ? load.bytes() : 0;
    contender.device = load.memory().device();
  }
  timer.time_together(contenders);
}

}  // namespace ulpgate
