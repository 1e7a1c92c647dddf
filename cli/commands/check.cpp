#include <ulpgate/cli/support/publish.hpp>
#include <ulpgate/engine/run/exchange.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate {
namespace {

class Check {
 public:
  std::vector<Option> options() {
    return joined({{{"operation", &operation_, "", "The operation that was exported"},
                    {"folder", &folder_, "", "The exported folder, with your outputs saved in it"}},
                   subjects_.formula_options(),
                   config_.options(),
                   threads_.options(),
                   publisher_.baseline_options(),
                   publisher_.options()});
  }

  int run(Context& context) {
    subjects_.take_operation_before(operation_, folder_);
    publisher_.begin();
    Run run = publisher_.start_run(subjects_.prepare(context.catalog, config_));
    const std::vector<const Operation*> formats = subjects_.one_operation(context.catalog);
    check_outputs(formats, folder_, checked_files, threads_.count(), run);
    for (Result& result : run.report.results) result.selector = "--plugin YOUR_LIBRARY " + config_.selector();
    conclude(run);
    subjects_.add_notes(formats, run.report);
    publisher_.narrow_baseline([&](const Result& result) {
      return result.backend == checked_files && is_named_by(result, subjects_.filters[0]) &&
             subjects_.is_in_format(result.number_format);
    });
    return publisher_.finish(run, context);
  }

 private:
  std::string operation_;
  std::string folder_;
  Subjects subjects_;
  ConfigOption config_;
  ThreadOption threads_;
  Publisher publisher_;
};

}  // namespace

Command check_command() {
  return make_command<Check>("check", "Judge the outputs saved beside exported inputs",
                             "check stout.exp/f64 sweep --out report");
}

}  // namespace ulpgate
