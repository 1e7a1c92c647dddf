// The distribution of one output's errors, in ulps. It is kept in whole numbers, so that threads and shards
// add up to the same figures in any order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <ulpgate/core/fields.hpp>

namespace ulpgate {

struct UlpErrors {
  /// The fixed-point sums of those errors that lie within a factor of 256 of one another.
  struct Sums {
    int window = 0;
    std::int64_t errors = 0;
    std::uint64_t squares = 0;
    ULPGATE_FIELDS(window, errors, squares)
  };

  /// The largest error that a bin holds. Bin 0 is for exact values, and bin 1 reaches a quarter of an ulp.
  /// Then each octave has eight bins up to 65,536 ulps, and one beyond.
  static double top_of_bin(int bin);

  /// A finite error, which is positive away from zero.
  void add(double ulps);
  void add(const UlpErrors& other);
  /// Works out the last three of the figures below.
  void settle();
  /// How many errors are at most this large, if that is the top of a bin.
  std::uint64_t count_up_to(double ulps) const;

  std::string output;
  /// Values with a finite error, and those that are wrong since they or their exact values are not finite.
  std::uint64_t values = 0;
  std::uint64_t not_finite = 0;
  double max_ulps = 0;
  double rms_ulps = 0;
  double p99_ulps = 0;
  double bias_ulps = 0;
  /// The bins that are not empty, in ascending order.
  std::vector<int> bins;
  std::vector<std::uint64_t> counts;
  std::vector<Sums> sums;
  ULPGATE_FIELDS(output, values, not_finite, max_ulps, rms_ulps, p99_ulps, bias_ulps, bins, counts, sums)
};

/// The entry of an output, which is added if need be. The list stays in the order of the names.
UlpErrors& errors_of(std::vector<UlpErrors>& list, const std::string& output);
void add_errors(std::vector<UlpErrors>& list, const std::vector<UlpErrors>& other);

}  // namespace ulpgate
