// Tries every input of a small space, or every so many of a large one.
#pragma once

#include <atomic>

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/search/extra_calls.hpp>
#include <ulpgate/engine/search/way_trial.hpp>

namespace ulpgate {

/// Throws InputError, which says why, unless every input of the operation can be tried.
void require_exhaustible(const Operation& operation);

/// Counts through an operation's inputs on one backend. Any thread may take any unit.
class Enumerator {
 public:
  /// A small space is always exhausted, and a large one is otherwise tried at even steps. Refers to its
  /// arguments.
  Enumerator(const Sweep& sweep, Runner& runner, Effort effort, bool exhaustive);

  /// 0 if the inputs are not counted through.
  std::size_t units() const;
  /// With nothing tried yet.
  Enumeration blank() const;
  Enumeration run(std::size_t unit, const ExtraJudge& judge);

 private:
  class Unit;

  bool is_screened() const;
  bool tries_every_way() const;
  std::uint64_t unit_cases() const;
  InputBits bits_at(const std::vector<std::uint64_t>& indices) const;
  Call items_at(const std::vector<std::uint64_t>& indices) const;
  std::string text_at(std::uint64_t index) const;

  const Sweep& sweep_;
  const Operation& operation_;
  Runner& runner_;
  bool exhaustive_;
  screen::Program program_;
  std::vector<CallWay> ways_;
  std::uint64_t inputs_ = 0;
  std::uint64_t step_ = 0;
  std::atomic<int> lost_workers_ = 0;
};

}  // namespace ulpgate
