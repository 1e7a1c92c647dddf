// A page that plots speed and worst error from run to run on each machine, marks their steps, and plots
// accuracy against speed. Runs are ordered by date, and named by their labels.
#pragma once

#include <ulpgate/bench/timings.hpp>

namespace ulpgate {

std::string history_page(const std::vector<Report>& reports, const std::vector<Timings>& timings);

}  // namespace ulpgate
