// Where each block of reaction numbers lies in an ascending array. Kernels write every output, so none needs
// zeroing, and throw std::length_error for 2^32 items or more.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <ulpgate/core/stream.hpp>
#include <ulpgate/device/common/target.hpp>

namespace ulpgate::edges {

/// Both ends belong to it.
struct Range {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
};

/// Blocks in any order; they may overlap.
class Table {
 public:
  /// `open_from` adds a last block of that value and all above. Throws std::invalid_argument for a reversed
  /// range.
  explicit Table(std::vector<Range> ranges, std::optional<std::uint32_t> open_from = {});

  /// WARP's: 11-45, 50-90, 91, 800-801, 818-838, and 900 and above.
  static const Table& standard();

  const std::vector<Range>& blocks() const { return blocks_; }
  /// The same values as ranges that do not overlap.
  const std::vector<Range>& covered() const { return covered_; }
  /// Two for each block, but one for an open block.
  std::size_t edge_count() const { return edge_count_; }

 private:
  std::vector<Range> blocks_;
  std::vector<Range> covered_;
  std::size_t edge_count_;
};

/// Counted from 0. An absent block starts where it would go.
struct Span {
  std::uint32_t start = 0;
  std::uint32_t count = 0;
  bool operator==(const Span&) const = default;
};

class Kernels {
 public:
  virtual ~Kernels() = default;
  /// Each block's first and last place, counted from 1, or zeros if it is absent.
  virtual void find(std::size_t n, const std::uint32_t* rxn, const Table& table,
                    std::uint32_t* edges) const = 0;
  /// A span for each block, and the number of items that are in none.
  virtual void spans(std::size_t n, const std::uint32_t* rxn, const Table& table, Span* spans,
                     std::uint32_t* outside) const = 0;
  /// The first index whose item is less than the one before it, or n if the array is sorted.
  virtual void sorted_until(std::size_t n, const std::uint32_t* rxn, std::uint32_t* index) const = 0;
};

/// On host pointers.
const Kernels& simd_kernels(Target target = best_target());

#ifdef ULPGATE_HAS_CUDA
/// Arrays and results are on the device, and the table on the host. Calls only enqueue work on `stream`.
std::unique_ptr<Kernels> cuda_kernels(Stream stream);
#endif

/// n as a place. Throws std::length_error if it is too large for one.
std::uint32_t checked_count(std::size_t n);

}  // namespace ulpgate::edges
