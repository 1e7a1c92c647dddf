// Keeps the promise of an effort where the estimate of a formula's work falls short. A plan that takes about
// what it should never meets this limit, so its results do not depend on the machine.
#pragma once

#include <functional>
#include <mutex>

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

class Pace {
 public:
  /// A reference in C++ takes what it takes, since its declaration chooses how many cases it gets.
  Pace(const Operation& operation, Effort effort);
  Pace(const Pace& other)
      : seconds_left_(other.seconds_left_), price_(other.price_), seconds_(other.seconds_) {}

  /// From any thread. Does the work and returns true, unless a call of this price would take too long.
  bool attempt(double price, const std::function<void()>& work);

 private:
  std::mutex mutex_;
  double seconds_left_;
  /// What the dear calls so far were priced at and took. The recent ones count most.
  double price_ = 0;
  double seconds_ = 0;
};

}  // namespace ulpgate
