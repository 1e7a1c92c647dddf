// Ends a run early, at a time limit or on an interrupt, so that it can still report what it has found.
#pragma once

#include <functional>
#include <string>

namespace ulpgate {

/// Counted from now. Infinity takes the limit away.
void stop_after(double seconds);
/// The first SIGINT then only asks the run to stop. A second one ends the program.
void stop_on_interrupt();

bool must_stop();
/// Does the work, but leaves a reference's evaluation unfinished once the run must stop. False if it did.
bool unless_stopped(const std::function<void()>& work);
/// Why a sweep that had to stop is incomplete.
std::string reason_for_stop();

}  // namespace ulpgate
