// Large inputs go to OpenMP threads in chunks of one size, so no result depends on the number of threads.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include <ulpgate/device/common/compensated_sum.hpp>

namespace ulpgate {

inline constexpr std::size_t chunk_items = 16'384;

/// How many threads the calling thread's later kernel calls may use. The default is OpenMP's.
void set_kernel_threads(std::size_t threads);

void run_chunks_in_parallel(std::size_t n, const std::function<void(std::size_t, std::size_t)>& work);

/// Calls `work(task)` for each task below `count`, where each is worth a thread's while.
void run_tasks_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

/// Calls `work(first, last)` on ranges that cover the items.
template <class Work>
void for_each_chunk(std::size_t n, const Work& work) {
  if (n <= chunk_items) {
    work(std::size_t{0}, n);
  } else {
    run_chunks_in_parallel(n, std::cref(work));
  }
}

template <std::size_t Count>
using Sums = std::array<CompensatedSum, Count>;

/// Adds up what `work(first, last)` returns, in the order of the chunks.
template <std::size_t Count, class Work>
void sum_chunks(std::size_t n, double* totals, const Work& work) {
  std::vector<Sums<Count>> parts(n / chunk_items + 1);
  for_each_chunk(
      n, [&](std::size_t first, std::size_t last) { parts[first / chunk_items] = work(first, last); });
  for (std::size_t i = 0; i < Count; ++i) {
    CompensatedSum total{};
    for (const Sums<Count>& part : parts) total.add(part[i]);
    totals[i] = total.value();
  }
}

}  // namespace ulpgate
