// Loads fixtures/cases/worst_cases.json, which is built into the program.
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/properties/common/families.hpp>
#include <ulpgate/reports/record/json.hpp>

#include "worst_cases.hpp"

namespace ulpgate {

void add_known_cases(Catalog& catalog) {
  const std::string source = "worst_cases.json";
  for (const SavedCase& saved :
       decode<std::vector<SavedCase>>(parse_json(worst_cases, source).at("cases"), source)) {
    for (Operation& operation : catalog.operations) {
      if (operation.name != saved.operation || operation.format != saved.number_format) continue;
      operation.known_cases.push_back(load_case(operation, saved, source));
    }
  }
}

}  // namespace ulpgate
