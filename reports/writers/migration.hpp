// Gives a stored report the keys that this release reads. `source` names it in messages.
#pragma once

#include <ulpgate/reports/record/json.hpp>

namespace ulpgate {

Json migrated_report(Json report, const std::string& source);

}  // namespace ulpgate
