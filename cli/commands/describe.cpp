// `ulpgate describe`: prints each operation's declaration, or a plug-in to fill in.
#include <fmt/format.h>

#include <ulpgate/cli/support/subjects.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/files/describe.hpp>

namespace ulpgate {
namespace {

class Describe {
 public:
  std::vector<Option> options() {
    using enum Job::Part;
    return joined(
        {{{"operations", &job_.operations, "", "Operations or families, as in nn.softmax or stout.exp/f32"},
          {"--stub", &language_, "LANGUAGE", "Print a plug-in to fill in: c, cuda or fortran", false,
           choices_of<Language>()}},
         job_.options({formula, config})});
  }

  int run(Context& context) {
    if (job_.operations.empty() && !job_.declares_an_operation())
      throw InputError("name operations to describe, or give --formula; see `list`");
    const std::vector<const Operation*> operations =
        Subjects(job_, context.catalog, Subjects::Kernels::unbound).operations();
    if (!language_.empty()) {
      fmt::print("{}", plugin_stub(operations, chosen<Language>(language_)));
      return 0;
    }
    for (const Operation* operation : operations)
      fmt::print("{}{}", operation == operations[0] ? "" : "\n", describe(*operation));
    return 0;
  }

 private:
  Job job_;
  std::string language_;
};

}  // namespace

Command describe_command() {
  return make_command<Describe>("describe", "Show an operation's prototype, layouts, domain and budget",
                                "describe stout.exp/f64 --stub c > stub.c");
}

}  // namespace ulpgate
