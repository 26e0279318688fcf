#include "bench/report/layout.hpp"

#include <gtest/gtest.h>

#include "bench/base/text.hpp"
#include "bench/report/quantities.hpp"
#include "bench/report/table.hpp"

namespace flopcheck {
namespace {

TEST(Names, ThreeOrMoreInARowBecomeARange) {
  EXPECT_EQ(ranges_of({"a:0", "a:1", "a:3", "a:4", "a:5", "b:6", "c"}),
            "a:0, a:1, a:3 to a:5, b:6, c");
  EXPECT_EQ(ranges_of({"n08", "n09", "n10", "n12", "n14"}, 1), "n08 to n10 and 2 more");
  EXPECT_EQ(ranges_of({"", "", ""}, 2), ",  and 1 more");
}

TEST(Table, LeavesOutEmptyColumnsAndFitsThePage) {
  const std::vector<TableColumn> columns = {{"name"}, {"none"}, {"n", true, true}, {"end"}};
  EXPECT_EQ(table_text(columns, {{{"a", "", "10", "x"}}, {{"b", "", "2", ""}}}, {}),
            "  name   n  end\n  a     10  x\n  b      2\n");
  const std::string narrowed = table_text(columns, {{{std::string(200, 'a'), "", "10", "x"}}}, {});
  EXPECT_EQ(split(narrowed, "\n").back(), "  " + std::string(90, 'a') + "...  x");
}

TEST(Quantities, TakeTheUnitThatReadsBest) {
  EXPECT_EQ(quantity_text(999, Unit::gflops), "999 GFLOP/s");
  EXPECT_EQ(quantity_text(66908, Unit::gflops), "66.9 TFLOP/s");
  EXPECT_EQ(launch_time_text(2, Unit::gflops, {.operations = 4e6}), "2.00 ms");
  EXPECT_EQ(launch_time_text(2, Unit::gigabytes_per_s, {.bytes = 1e3}), "500 ns");
  EXPECT_EQ(launch_time_text(2, Unit::gflops, {}), "");
}

TEST(Wrap, NeverBreaksAPathACommandOrAnId) {
  for (const std::string& unit :
       Strings{"/opt/" + std::string(120, 'x') + "/libcuda.so",
               "/home/a b/my new env/lib/libcuda.so", "`echo quit | nvidia-cuda-mps-control`",
               "(`nvidia-smi -mig 0`)", "cuda:nvidia:GPU-00112233-4455-6677-8899-aabbccddeeff"}) {
    for (std::string before = "see"; before.size() < 2 * page_width; before += " ab") {
      const std::string text = wrap("fix: ", join({before, unit, "and then reboot"}, " "));
      ASSERT_TRUE(mentions(text, unit)) << text;
      for (const std::string& line : split(text, "\n"))
        ASSERT_TRUE(line.size() <= page_width || trim(line) == unit) << text;
    }
  }
}

TEST(Wrap, IsNotMisledByTheLinkersQuotationMarks) {
  const std::string message = "version `GLIBC_2.38' not found, " + join(Strings(20, "words"), " ");
  for (const std::string& line : split(wrap("", join({message, message}, " ")), "\n"))
    EXPECT_LE(line.size(), page_width);
}

TEST(Width, CountsWideLettersTwice) {
  EXPECT_EQ(display_width(""), 0);
  EXPECT_EQ(display_width("a\xC3\xA9\xE2\x82\xAC\xE6\x97\xA5"), 5);
  EXPECT_EQ(left("\xE6\x97\xA5\xE6\x9C\xAC\xE8\xAA\x9E\xE6\x97\xA5", 6), "\xE6\x97\xA5... ");
}

}  // namespace
}  // namespace flopcheck
