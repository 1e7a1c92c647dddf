#pragma once

#include <ulpgate/reports/record/json.hpp>

namespace ulpgate {

/// A stored report with the keys that this release reads. `source` names it in messages.
Json migrated_report(Json report, const std::string& source);

}  // namespace ulpgate
