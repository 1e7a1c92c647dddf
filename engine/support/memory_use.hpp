// What Linux says of the machine's free memory, and of this process's peak.
#pragma once

#include <cstddef>

namespace ulpgate {

/// The bytes that this process could still take.
std::size_t available_memory();

/// Starts the count of the peak afresh. Where the system cannot, an earlier peak counts too.
class PeakMemory {
 public:
  PeakMemory();
  /// In bytes, since then.
  std::size_t growth() const;

 private:
  std::size_t start_;
};

}  // namespace ulpgate
