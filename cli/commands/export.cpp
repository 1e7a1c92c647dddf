#include <fmt/format.h>

#include <ulpgate/cli/support/subjects.hpp>
#include <ulpgate/engine/run/exchange.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/writers/ownership.hpp>

namespace ulpgate {
namespace {

class Export {
 public:
  std::vector<Option> options() {
    return joined({{{"operation", &operation_, "", "As in stout.exp, or stout.exp/f32 for one format"},
                    {"folder", &folder_, "", "A new or empty folder"}},
                   subjects_.formula_options(),
                   sweep_.options(),
                   config_.options()});
  }

  int run(Context& context) {
    subjects_.take_operation_before(operation_, folder_);
    subjects_.prepare(context.catalog, config_);
    const std::vector<const Operation*> formats = subjects_.one_operation(context.catalog);
    const FolderLock lock(folder_);
    const std::size_t calls = export_sweeps(formats, sweep_.verify_options(1), folder_);
    fmt::print("Wrote {} to {}, one a folder. Beside the inputs in each, save:\n", counted(calls, "call"),
               printable(folder_));
    for (const Operation* operation : formats) {
      fmt::print("  under {}:", name_of(operation->format));
      for (const ArrayId id : operation->arrays_of(Role::output))
        fmt::print(" {}.npy", (*operation)[id].name);
      fmt::print("\n");
    }
    fmt::print("Then run: {} check {}{}\n", shell_word(context.program), subjects_.words(),
               shell_word(folder_));
    return 0;
  }

 private:
  std::string operation_;
  std::string folder_;
  Subjects subjects_;
  SweepOptions sweep_;
  ConfigOption config_;
};

}  // namespace

Command export_command() {
  return make_command<Export>("export", "Write an operation's sweep as .npy files",
                              "export stout.exp/f64 sweep");
}

}  // namespace ulpgate
