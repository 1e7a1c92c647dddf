// The OpenMP loops, which stay here so that the kernels' headers need no OpenMP.
#include <ulpgate/device/common/chunks.hpp>

#include <omp.h>

namespace ulpgate {

void set_kernel_threads(std::size_t threads) { omp_set_num_threads(static_cast<int>(threads)); }

void run_chunks_in_parallel(std::size_t n, const std::function<void(std::size_t, std::size_t)>& work) {
#pragma omp parallel for schedule(static)
  for (std::size_t first = 0; first < n; first += chunk_items) work(first, std::min(n, first + chunk_items));
}

void run_tasks_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
#pragma omp parallel for schedule(static) if (count > 1)
  for (std::size_t task = 0; task < count; ++task) work(task);
}

}  // namespace ulpgate
