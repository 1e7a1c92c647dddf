// Runs follow one another in one folder, and the user's files and baseline survive them.
#include <ulpgate/reports/writers/output_folder.hpp>

#include <ulpgate/reports/testing/scratch.hpp>
#include <ulpgate/reports/writers/folder.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

class Output : public ScratchTest {
 protected:
  /// The seed tells the runs apart. Each has one case.
  void run(std::uint64_t seed, Status verdict, const OutputFolder::Inputs& inputs = {},
           int shards = 1) const {
    const Finding finding{.kind = "sign", .region = "any", .saved = {.operation = "op", .n = seed}};
    ulpgate::Run made{{.verdict = verdict, .seed = seed, .shards = shards}, {{"op/f64", {}}}};
    made.report.results.push_back(
        {.operation = "op", .backend = "b", .status = verdict, .findings = {finding}});
    OutputFolder(out, inputs).write(made, "ulpgate");
  }

  const fs::path out = here / "out";
  const std::string case_name = "cases/op-f64-b-sign-any.case.json";
};

TEST_F(Output, TheLastRunMovesAsideWhole) {
  run(1, Status::pass);
  run(2, Status::pass, {}, 2);
  const OutputFolder interrupted(out);
  EXPECT_EQ(read_shard(out / "previous").report.results[0].findings[0].saved.n, 2);
  EXPECT_THAT(files_below(out, {"previous"}), testing::IsEmpty());
}

TEST_F(Output, AUsersFileUnderOneOfOurNamesIsRefused) {
  for (const char* name : {"report.json", "junit.xml", "summary.md", "index.html", "cases"}) {
    write_file(out / name, "mine");
    EXPECT_THAT([&] { run(1, Status::pass); }, is_refused_with(name));
    EXPECT_EQ(read_file(out / name), "mine");
    fs::remove(out / name);
  }
  fs::create_symlink("nowhere", out / "index.html");
  EXPECT_THAT([&] { run(1, Status::pass); }, is_refused_with("index.html"));
}

TEST_F(Output, AUsersOtherFilesStayWhereTheyAre) {
  const std::vector<std::string> names{case_name,
                                       "previous/" + case_name,
                                       "cases/worst-1.case.json",
                                       "previous/junit.xml",
                                       "rejected/report.json",
                                       "fingerprints.bin"};
  for (const std::string& name : names) write_file(out / name, "mine");
  write_case({.operation = "op"}, out / "cases/kept.case.json");
  for (const int seed : {1, 2, 3}) run(seed, Status::pass);
  for (const std::string& name : names) EXPECT_EQ(read_file(out / name), "mine") << name;
  EXPECT_TRUE(fs::exists(out / "cases/kept.case.json"));
  EXPECT_EQ(read_case(out / read_report(out).results[0].findings[0].case_).n, 3);
}

TEST_F(Output, AReplayedCaseStays) {
  run(1, Status::fail);
  for (const int seed : {2, 3}) run(seed, Status::fail, {.replayed_case = out / case_name});
  EXPECT_EQ(read_case(out / case_name).n, 1);
}

TEST_F(Output, OnlyAPassReplacesItsBaseline) {
  fs::create_symlink("out/report.json", here / "link.json");
  fs::create_directory_symlink("out", here / "alias");
  for (const fs::path& baseline : {out / "report.json", out, here / "link.json", here / "alias/cases/.."}) {
    run(1, Status::pass);
    run(2, Status::inconclusive, {baseline});
    run(3, Status::fail, {baseline});
    EXPECT_EQ(read_report(baseline).seed, 1) << baseline;
    EXPECT_EQ(read_case(out / case_name).n, 1);
    EXPECT_EQ(read_report(out / "rejected").seed, 3);
    EXPECT_THAT(read_file(out / "junit.xml"), testing::HasSubstr("replay rejected/cases/"));
    run(4, Status::pass, {baseline});
    EXPECT_EQ(read_report(baseline).seed, 4);
    EXPECT_THAT(files_below(out / "rejected"), testing::IsEmpty());
  }
}

TEST_F(Output, OnlyAPassMovesIntoAPreviousThatIsTheBaseline) {
  run(1, Status::pass);
  run(2, Status::pass);
  for (const int seed : {3, 4, 5}) run(seed, Status::fail, {out / "previous/report.json"});
  EXPECT_EQ(read_report(out / "previous").seed, 2);
  EXPECT_EQ(read_report(out).seed, 5);
}

TEST_F(Output, ARejectedRunIsNoBaseline) {
  run(1, Status::pass);
  run(2, Status::fail, {out});
  EXPECT_THAT([&] { run(3, Status::pass, {out / "rejected"}); }, is_refused_with("did not pass"));
  EXPECT_EQ(read_report(out / "rejected").seed, 2);
}

TEST_F(Output, HoldsOneRunAtATime) {
  {
    const OutputFolder first(out / ".");
    EXPECT_THAT([&] { run(1, Status::pass); }, is_refused_with("another run"));
  }
  run(2, Status::pass);
  EXPECT_EQ(read_report(out).seed, 2);
}

}  // namespace
}  // namespace ulpgate
