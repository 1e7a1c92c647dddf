// One target's version of a function that Highway compiled for all. Unlike Highway's own
// dispatch, it lets one process use several targets.
#pragma once

#include <ulpgate/device/common/target.hpp>

#define ULPGATE_FOR_TARGET(target, function)                                                \
  (require_supported(target),                                                               \
   std::array<decltype(HWY_CHOOSE_FALLBACK(function)), all_targets.size()>{                 \
       HWY_CHOOSE_FALLBACK(function), HWY_CHOOSE_SSE4(function), HWY_CHOOSE_AVX2(function), \
       HWY_CHOOSE_AVX3(function), HWY_CHOOSE_NEON(function)}[static_cast<std::size_t>(target)])
