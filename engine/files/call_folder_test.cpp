// Users' own inputs are found, typed and split, or refused with the cause.
#include <ulpgate/engine/files/call_folder.hpp>

#include <sys/stat.h>

#include <ulpgate/engine/files/npy.hpp>
#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/testing/toys.hpp>
#include <ulpgate/reports/testing/scratch.hpp>

namespace ulpgate::toys {
namespace {

namespace fs = std::filesystem;

class UserInputs : public ScratchTest {
 protected:
  void dump(const fs::path& folder) const {
    write_inputs(operation, Sweep(operation, 1, Effort::quick).sample(0, 3).call, here / folder);
  }
  std::size_t calls_read() const { return read_user_inputs({&operation}, here / "top")[0].size(); }

  const Operation& operation = catalog().operation("toy.scale", Format::f64);
};

TEST_F(UserInputs, ALinkedFolderIsReadOnce) {
  dump("top/near");
  dump("far");
  fs::create_directory_symlink("../far", here / "top/link");
  fs::create_directory_symlink("../far", here / "top/again");
  fs::create_directory_symlink("../top", here / "far/cycle");
  EXPECT_EQ(calls_read(), 2);
}

TEST_F(UserInputs, ALinkThatLeadsNowhereIsRefused) {
  dump("top/near");
  for (const char* target : {"gone", "link"}) {
    fs::create_directory_symlink(target, here / "top/link");
    EXPECT_THAT([&] { calls_read(); }, is_refused_with("top/link: "));
    fs::remove(here / "top/link");
  }
}

TEST_F(UserInputs, AFolderWithSomeOfTheArraysIsRefused) {
  dump("top/whole");
  dump("top/part");
  fs::remove(here / "top/part/x.npy");
  EXPECT_THAT([&] { calls_read(); }, is_refused_with("part/x.npy"));
  fs::remove_all(here / "top/part");
  write_file(here / "top/part/y.npy", "");
  EXPECT_THAT([&] { calls_read(); }, is_refused_with("top/part/"));
}

TEST_F(UserInputs, AnEndlessOrHugeArrayIsRefusedUnread) {
  const fs::path file = here / "x.npy";
  const auto read = [&] { read_npy(file); };
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  EXPECT_THAT(read, is_refused_with("x.npy: is a pipe"));

  constexpr std::size_t values = std::size_t{1} << 32U;
  const std::string header = format_npy(Element::f64, {values}, {});
  write_file(file, header);
  fs::resize_file(file, header.size() + values * sizeof(double));
  EXPECT_THAT(read, is_refused_with("x.npy: is larger than the limit"));
  fs::resize_file(file, values / 2);
  EXPECT_THAT(read, is_refused_with("bytes of data"));
}

}  // namespace
}  // namespace ulpgate::toys
