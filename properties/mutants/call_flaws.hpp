// Faults in how a kernel treats its arrays and its thread, which fit any operation.
#pragma once

#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate::mutants {

enum class CallFlaw {
  skips_the_tail,
  skips_one_past_a_block,
  counts_in_16_bits,
  reads_past_the_end,
  reads_before_the_start,
  writes_past_the_end,
  writes_before_the_start,
  assumes_alignment,
  changes_an_input,
  leaves_flush_to_zero_on,
  leaves_rounding_upwards,
  hangs_on_zero,
  touches_item_0_when_empty,
  transposes_the_result,
  keeps_state,
};

Kernel with_flaw(CallFlaw flaw, const Operation& operation, const Kernel& sound);

}  // namespace ulpgate::mutants
