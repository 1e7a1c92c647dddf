// Lets a thread give up in the middle of a computation that may take minutes.
#pragma once

namespace ulpgate {

/// If set, long computations call it now and then, and it may throw.
inline thread_local void (*amid_long_work)() = nullptr;

}  // namespace ulpgate
