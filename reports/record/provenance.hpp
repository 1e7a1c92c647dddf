// This build, this processor and the time, for a record. The GPU is left to whoever opened one.
#pragma once

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

Provenance current_provenance();

}  // namespace ulpgate
