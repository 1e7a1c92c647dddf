// The notes that a worker keeps in shared memory, which the gate can still read after it has died.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include <ulpgate/engine/declare/call.hpp>

namespace ulpgate {

/// The runs of one guarded call, in order. The second repeats the first with another poison.
enum class Placement : std::uint64_t { at_start, at_start_again, misaligned, at_end };
inline constexpr std::size_t placements = 4;

/// What a kernel can do wrong and survive.
enum class Guard : std::uint64_t { status, canary, input, floating_point_state };
inline constexpr std::size_t guards = 4;

/// The first time that one guard was broken in a call.
struct GuardNote {
  std::uint64_t is_broken;
  std::uint64_t array;
  /// The status, a byte offset from the array's item 0, or the index of an input's value.
  std::int64_t value;
};

/// How a kernel's work escaped the order of the stream that it was given.
enum class StreamFault : std::uint64_t { none, ran_ahead, left_behind };

/// Where an array lies: its item 0, and the address space around it that is its alone.
struct Whereabouts {
  std::uintptr_t origin;
  std::uintptr_t begin;
  std::uintptr_t end;
};

/// A value outside a large call's sample that is not finite.
struct Stray {
  std::uint64_t is_found;
  std::uint64_t position;
  std::uint64_t listed_position;
  double value;
};

/// What a worker leaves of one call, which the gate can still read after it has died. A stray write can reach
/// it too, so every member is a plain integer, and the gate trusts none as an index.
struct CallNotes {
  Placement placement;
  std::array<Whereabouts, most_arrays> arrays;
  std::uintptr_t fault_address;
  /// Which runs left outputs: the first, and those that differ from it.
  std::array<std::uint64_t, placements> has_outputs;
  std::array<GuardNote, guards> broken;
  /// A process that the kernel forked came back from it as well.
  std::uint64_t returned_twice;
  std::uint64_t lacked_address_space;
  /// A bad access leaves no room for the signal's handler only if it has used up the stack.
  std::uint64_t handled_signal;
  StreamFault stream_fault;
  /// These are of a large call.
  std::uint64_t lacked_memory;
  std::uint64_t kernel_nanoseconds;
  std::uint64_t kernel_bytes;
  std::array<Stray, most_arrays> strays;

  void note(Guard guard, std::size_t array, std::int64_t value) {
    GuardNote& first = broken[static_cast<std::size_t>(guard)];
    if (first.is_broken == 0) first = {1, array, value};
  }
};

/// What an interpreter says of a call's first status: a traceback, or what was wrong with a returned array.
/// It lives on afterwards, since a new one may take seconds to import its framework.
struct Explanation {
  /// ulpgate/_worker.py has the same numbers. A call that is declined is not judged, and is no fault.
  enum class Of : std::uint64_t { wrong_result, exception, declined_call };
  Of of;
  std::array<char, 16'384> text;
};

/// A kernel with an autotuner is called once for each configuration, and only a call shows how many it has.
struct Tuning {
  /// The one that the gate asks for, counted from 0.
  std::uint64_t chosen;
  /// 0 if no autotuner ran.
  std::uint64_t configurations;
  /// Such as "with the configuration rows[BLOCK=64]".
  std::array<char, 1024> variant;
};

struct Blackboard {
  /// Odd while a kernel runs.
  std::atomic<std::uint64_t> ticks;
  /// The process has loaded NVIDIA's driver.
  std::uint64_t uses_gpu;
  CallNotes call;
  Explanation explanation;
  Tuning tuning;
  /// An interpreter saw its kernel compile during the call.
  std::uint64_t has_compiled;
};

}  // namespace ulpgate
