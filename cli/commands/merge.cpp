// `ulpgate merge`: joins the shards of one sweep, and gives the verdict that the whole would have had.
#include <ulpgate/cli/support/publish.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/folder.hpp>

namespace ulpgate {
namespace {

class Merge {
 public:
  std::vector<Option> options() {
    return joined({{{"folders", &folders_, "", "The --out folder of every shard", true}},
                   job_.options({Job::Part::baseline, Job::Part::output})});
  }

  int run(Context& context) {
    if (!job_.out.empty()) check_out_is_no_shard();
    const Publisher publisher(job_);
    std::vector<Run> shards;
    for (const std::string& folder : folders_) shards.push_back(read_shard(folder));
    Run run = merge_shards(std::move(shards), folders_);
    if (!job_.label.empty()) run.report.provenance.label = job_.label;
    if (!job_.machine.empty()) run.report.provenance.machine = job_.machine;
    conclude(run);
    return publisher.finish(run, context);
  }

 private:
  // Clearing --out for this run would take the shard away.
  void check_out_is_no_shard() const {
    const std::filesystem::path out = job_.out;
    for (const std::string& shard : folders_) {
      for (const auto& cleared : {out, out / file_name::previous, out / file_name::rejected}) {
        if (std::error_code absent; std::filesystem::equivalent(shard, cleared, absent))
          throw InputError(shard, "is a shard that the merged run would replace; choose another --out");
      }
    }
  }

  std::vector<std::string> folders_;
  Job job_;
};

}  // namespace

Command merge_command() {
  return make_command<Merge>("merge", "Join the shards of one sweep",
                             "merge shard-1 shard-2 shard-3 --out report");
}

}  // namespace ulpgate
