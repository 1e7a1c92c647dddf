#include <fmt/format.h>

#include <ulpgate/cli/support/subjects.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/files/describe.hpp>

namespace ulpgate {
namespace {

class Describe {
 public:
  std::vector<Option> options() {
    return joined(
        {{{"operations", &subjects_.filters, "", "Operations or families, as in nn.softmax or stout.exp/f32"},
          {"--stub", &language_, "LANGUAGE", "Print a plug-in to fill in: c, cuda or fortran", false,
           choices_of<Language>()}},
         subjects_.formula_options(),
         config_.options()});
  }

  int run(Context& context) {
    if (subjects_.filters.empty() && !subjects_.has_formula())
      throw InputError("name operations to describe, or give --formula; see `list`");
    subjects_.prepare(context.catalog, config_);
    const std::vector<const Operation*> operations = subjects_.operations(context.catalog);
    if (!language_.empty()) {
      fmt::print("{}", plugin_stub(operations, chosen<Language>(language_)));
      return 0;
    }
    for (const Operation* operation : operations)
      fmt::print("{}{}", operation == operations[0] ? "" : "\n", describe(*operation));
    return 0;
  }

 private:
  Subjects subjects_;
  std::string language_;
  ConfigOption config_;
};

}  // namespace

Command describe_command() {
  return make_command<Describe>("describe", "Show an operation's prototype, layouts, domain and budget",
                                "describe stout.exp/f64 --stub c > stub.c");
}

}  // namespace ulpgate
