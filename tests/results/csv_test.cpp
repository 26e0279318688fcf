#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "bench/base/errors.hpp"
#include "bench/results/csv/csv_merge.hpp"
#include "bench/results/csv/csv_text.hpp"

namespace flopcheck {
namespace {

std::string merged(const std::string& existing) {
  std::istringstream input(existing);
  std::string output;
  try {
    merge_csv(input, "old.csv", {{"format_version", "record", "value"}, {{"1", "run", "7"}}},
              [&](std::string_view text) { output += text; });
  } catch (const UsageError& error) {
    return output + error.what();
  }
  return output;
}

TEST(CsvText, AnyCellsSurviveARoundTripAndNoneStartsAFormula) {
  std::mt19937 random(3);
  const std::string alphabet = "a1=+-@'\",; \t\r\n";
  for (int trial = 0; trial < 5000; ++trial) {
    Strings cells = {"x", "", "", ""};
    Strings escaped;
    for (std::string& cell : cells) {
      for (auto length = random() % 5; length > 0; --length)
        cell += alphabet[random() % alphabet.size()];
      escaped.push_back(escape_cell(cell));
      ASSERT_FALSE(contains(std::string_view("=+-@"), (trim(escaped.back()) + "x").front()))
          << cell;
    }
    std::istringstream input(csv_record(escaped));
    CsvReader reader(*input.rdbuf(), "");
    ASSERT_TRUE(reader.next());
    Strings read = reader.texts();
    for (std::string& cell : read) cell = unescape_cell(cell);
    ASSERT_EQ(read, cells);
  }
}

TEST(CsvMerge, KeepsEveryColumnAndItsPlace) {
  EXPECT_EQ(merged(""), "format_version,record,value\r\n1,run,7\r\n");
  EXPECT_EQ(
      merged("\xEF\xBB\xBF\"Record\",note,format_version,note\n\nresult,\"a,\n\"\"b\"\"\",1,c"),
      "Record,note,format_version,note,value\r\nresult,\"a,\n\"\"b\"\"\",1,c,\r\nrun,,1,,7\r\n");
}

TEST(CsvMerge, FollowsEachHeaderOfJoinedFiles) {
  EXPECT_EQ(merged("format_version,record\r\n1,result\r\nold,record,format_version\r\nx,run,1\r\n"),
            "format_version,record,old,value\r\n1,result,,\r\n1,run,x,\r\n1,run,,7\r\n");
}

TEST(CsvMerge, RefusesWithTheLineAndWritesNothing) {
  const std::string header = "format_version,record\r\n";
  EXPECT_EQ(merged(header + "1,run\r\n1"), "old.csv, line 3: the row has 1 cell and the header 2");
  EXPECT_EQ(merged(header + "1,\"run"),
            "old.csv, line 2: the file ends inside a quoted cell, so it was cut off");
  EXPECT_EQ(merged(header + std::string(2 << 20, 'x')),
            "old.csv, line 2: the row is longer than the limit of 1 MiB");
  EXPECT_EQ(merged("name,age\n"),
            "old.csv, line 1: this is not a flopcheck results file: it has no header of one");
}

TEST(Text, FromADriverCannotSteerATerminalOrBreakUtf8) {
  EXPECT_EQ(printable("a\x1b[2J\r\n\xC2\x9B\xE2\x80\xAE"), "a\\x1b[2J\\r \\x9b\\u202e");
  // An overlong form, a surrogate, a letter of Windows-1252, a letter that is cut off, and a NUL.
  for (const std::string& bad : Strings{"\xC0\xAF", "\xED\xA0\x80", "\xE9", "\xE2\x82", {'\0'}}) {
    EXPECT_EQ(valid_utf8("\xC3\xA9" + bad + ",z"), "\xC3\xA9\xEF\xBF\xBD,z");
    EXPECT_EQ(valid_utf8("a" + bad), "a\xEF\xBF\xBD");
  }
}

}  // namespace
}  // namespace flopcheck
