// Files and JSON that are endless, too large, too deep or unreadable are refused by name.
#include <ulpgate/reports/record/files.hpp>

#include <sys/stat.h>

#include <fstream>
#include <future>

#include <ulpgate/reports/record/json.hpp>
#include <ulpgate/reports/record/shortage.hpp>
#include <ulpgate/reports/testing/scratch.hpp>

namespace ulpgate {
namespace {

using Files = ScratchTest;

TEST_F(Files, WhatHasNoEndIsRefusedByName) {
  EXPECT_THAT([] { read_file("/dev/zero"); }, is_refused_with("/dev/zero: is a device"));
  write_file(here / "sparse", "");
  std::filesystem::resize_file(here / "sparse", std::size_t{1} << 36U);
  EXPECT_THAT([&] { read_file(here / "sparse"); }, is_refused_with("sparse: is larger than the limit"));
  ASSERT_EQ(mkfifo((here / "pipe").c_str(), 0600), 0);
  EXPECT_THAT([&] { read_file(here / "pipe"); }, is_refused_with("pipe: is a pipe"));
}

TEST_F(Files, APipeIsReadUpToTheLimit) {
  ASSERT_EQ(mkfifo((here / "pipe").c_str(), 0600), 0);
  const auto through_pipe = [&](std::size_t limit) {
    const auto writer = std::async(std::launch::async, [&] { std::ofstream(here / "pipe") << "text"; });
    return read_file(here / "pipe", limit);
  };
  EXPECT_EQ(through_pipe(4), "text");
  EXPECT_THAT([&] { through_pipe(3); }, is_refused_with("larger than the limit"));
  EXPECT_EQ(read_file("/dev/null"), "");
}

TEST_F(Files, AFailedReadIsNoShortFile) {
  EXPECT_THAT([] { read_file("/proc/self/mem"); }, is_refused_with("Input/output error"));
}

TEST_F(Files, WritingLeavesOtherNamesAlone) {
  for (const char* name : {"a.partial", "a.partial-1"}) write_file(here / name, "mine");
  write_file(here / "a", "new");
  EXPECT_EQ(read_file(here / "a") + read_file(here / "a.partial") + read_file(here / "a.partial-1"),
            "newminemine");
  EXPECT_EQ(files_below(here).size(), 3);
}

TEST(Json, HasLimitsThatTextInStringsDoesNotReach) {
  EXPECT_THAT([] { parse_json(std::string(100'000, '['), "f"); }, is_refused_with("f: the JSON is nested"));
  std::string wide = "{";
  for (int key = 0; key < 2000; ++key) wide += '"' + std::to_string(key) + "\":0,";
  EXPECT_THAT([&] { parse_json(wide + "\"last\":0}", "f"); }, is_refused_with("limit of 1024 keys"));
  const std::string text = "\\\"" + std::string(2000, '[') + std::string(2000, ':');
  EXPECT_EQ(parse_json(to_text({{"key", text}}), "f")["key"], text);
}

TEST(Shortage, IsNamed) {
  EXPECT_THAT(message_of(std::bad_alloc()), testing::StartsWith("out of memory"));
  EXPECT_THAT(message_of(std::system_error(EMFILE, std::generic_category(), "open")),
              testing::HasSubstr("ulimit -n"));
  EXPECT_THROW(throw_file_error("f", ENOMEM), std::system_error);
  EXPECT_EQ(message_of(InputError("f", "cause")), "f: cause");
}

}  // namespace
}  // namespace ulpgate
