#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include <nlohmann/json.hpp>
#include "bench/base/time.hpp"
#include "bench/judge/speed/speed.hpp"
#include "bench/os/files.hpp"
#include "bench/report/csv_rows.hpp"
#include "bench/results/columns.hpp"
#include "bench/results/reading/decoding.hpp"
#include "bench/results/reading/extra.hpp"
#include "bench/results/reading/selection.hpp"
#include "bench/results/reading/spelling.hpp"

namespace flopcheck {
namespace {

class RandomRuns {
 public:
  StoredRun run() {
    StoredRun made{
        {.id = text(), .timestamp = "2026-02-01T03:04:05Z", .host = text(), .label = text()}};
    made.environment[text()] = text();
    made.judgement.findings = {{"noisy", Severity::warn, card_at(text()), "a summary. Seen: so",
                                "evidence", "a. Fix: b", true}};
    for (auto count = 1 + random_() % 3; count > 0; --count) {
      DeviceRun& device = made.measured.devices.emplace_back();
      device.device.id = "cpu:native:" + std::to_string(count);
      device.device.name = text();
      for (int64_t size = 1; size < 4; ++size) {
        Result& result = device.results.emplace_back(Result{{"gemm", {size, 2, 3}}, portable});
        result.outcome =
            random_() % 2 == 0 ? Outcome::ok : outcomes.at(random_() % outcomes.size()).outcome;
        for (auto rounds = 1 + random_() % 5; rounds > 0; --rounds)
          result.rounds.push_back(round_of({rate(), rate()}, {rate(), rate()}));
      }
    }
    return made;
  }

 private:
  // Blanks at the ends of a cell are not kept, since spreadsheets add them.
  std::string text() {
    const Strings pieces = {"a",
                            "1",
                            ",",
                            ";",
                            "\t",
                            "\"",
                            "'",
                            "=",
                            "-",
                            "@",
                            "\r",
                            "\n",
                            " ",
                            "\\",
                            "#",
                            "\xC3\xA9",
                            "\xF0\x9F\x99\x82"};
    std::string made = pieces[random_() % 2 == 0 ? 0 : 5 + random_() % 5];
    for (auto length = random_() % 8; length > 0; --length)
      made += pieces[random_() % pieces.size()];
    return made + "z";
  }
  double rate() { return std::exp(std::uniform_real_distribution(-6.0, 13.0)(random_)); }

  std::mt19937 random_{5};
};

TEST(ResultsFile, GivesBackAnyRunThatWasWritten) {
  RandomRuns random;
  for (int trial = 0; trial < 150; ++trial) {
    const StoredRun run = random.run();
    std::stringstream file;
    std::istringstream nothing;
    merge_csv(nothing, "", csv_table(run, Cleaner("", {}, {}, {})),
              [&](std::string_view text) { file << text; });
    const StoredRun read = read_runs(*file.rdbuf(), "", {}).runs.at(0);
    ASSERT_EQ(std::tie(read.id, read.timestamp, read.host, read.label, read.environment),
              std::tie(run.id, run.timestamp, run.host, run.label, run.environment));
    const Finding& finding = read.judgement.findings.at(0);
    ASSERT_EQ(std::tie(finding.subject.name, finding.evidence, finding.fix),
              std::tie(run.judgement.findings[0].subject.name, "evidence", "a. Fix: b"));
    ASSERT_TRUE(finding.inconclusive && !read.judgement.cut_off);
    for (size_t index = 0; index < run.measured.devices.size(); ++index) {
      ASSERT_EQ(read.measured.devices.at(index).device.name,
                run.measured.devices[index].device.name);
      for (const Result& result : run.measured.devices[index].results) {
        const Result& back = *find_result(read.measured.devices[index], result.what, portable);
        ASSERT_EQ(back.outcome, result.outcome);
        if (result.outcome != Outcome::ok) continue;
        ASSERT_NEAR(median(round_rates(back)) / median(round_rates(result)), 1, 1e-5);
        ASSERT_NEAR(speed_of(back, true).level, speed_of(result, true).level, 1e-4);
      }
    }
  }
}

TEST(ResultsFile, HasTheColumnsOfItsSchema) {
  const auto schema =
      nlohmann::json::parse(read_file(TEST_DATA "/../../results/schema.json").value_or(""));
  ASSERT_EQ(schema.at("fields").size(), all_columns.size());
  for (size_t index = 0; index < all_columns.size(); ++index) {
    EXPECT_EQ(schema["fields"][index].at("name"), std::string(all_columns[index].name));
    EXPECT_EQ(schema["fields"][index].at("type"), std::string(all_columns[index].type));
  }
}

TEST(Extra, TakesAnyNumberAndAnyDepth) {
  std::string text = R"({"tiny":0.0000000001e-2147483639,"rates":[1,2.5e1],"deep":)" +
                     std::string(100000, '[') + std::string(100000, ']') + "}";
  ExtraDocument whole;
  ASSERT_TRUE(parse_extra(text, whole));
  EXPECT_EQ(number_in(whole, "tiny"), std::nullopt);
  EXPECT_EQ(rates_in(whole, "rates"), (Numbers{1, 25}));
  for (std::string damaged : {"", "[]", R"({"a":1)", R"({"a":1} x)"}) {
    ExtraDocument document;
    EXPECT_FALSE(parse_extra(damaged, document)) << damaged;
  }
}

TEST(Utf16, KeepsPairsAcrossReadsAndMarksALoneHalf) {
  std::stringbuf source(std::string("a\0\x3D\xD8\x42\xDE\x3D\xD8,\0\x3D\xD8\x3D\xD8", 14));
  DecodingBuffer decoded(source);
  std::string text;
  char bytes[2];
  while (const auto count = decoded.sgetn(bytes, 2)) text.append(bytes, count);
  EXPECT_EQ(text, "a\xF0\x9F\x99\x82\xEF\xBF\xBD,\xEF\xBF\xBD");
}

TEST(SpelledNumber, TakesEitherMarkAndKnowsWhenItCannotTell) {
  for (const char* text :
       {"1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "1,2345E+03", "+1234.50"}) {
    EXPECT_EQ(parse_spelled_number(text).value().value, 1234.5) << text;
    EXPECT_FALSE(parse_spelled_number(text).value().ambiguous) << text;
  }
  for (const char* text : {"1,234", "182.051"})
    EXPECT_TRUE(parse_spelled_number(text).value().ambiguous);
  EXPECT_FALSE(parse_spelled_number("0,234").value().ambiguous);
  for (const char* text : {"", "12,34,5", "1 2", "12%", "inf", "1e999", "25.12.2026"})
    EXPECT_FALSE(parse_spelled_number(text)) << text;
}

TEST(SpelledTime, IsTheSameInEverySpelling) {
  for (const char* text : {"2026-12-25T13:05:00Z",
                           "2026-12-25 13:05",
                           "2026/12/25 14:05:00.000+01:00",
                           "20261225T130500Z",
                           "25.12.2026 13:05:00",
                           "12/25/26 1:05 PM",
                           "25/12/2026 08:05 -0500",
                           "Dec 25, 2026 1:05 PM",
                           "Fri, 25 December 2026 13:05:00 GMT",
                           "46381.545138889",
                           "1798203900",
                           "25-Dec-26 13:05",
                           "2026-12-25 13:05:00,123 UTC",
                           "2026-12-25 15:05:00+02",
                           "December 25th, 2026 at 1:05:00 PM",
                           "25.12.26 13.05",
                           "Friday, December 25, 2026, 1:05\xE2\x80\xAFPM",
                           "2026-12-25T18:35:00.123456+05:30",
                           "2026-12-25_13:05",
                           "2026-12-25 13:05:00 PM",
                           "25-Decembre-26 13:05",
                           "2026-12-25T13-05-00",
                           "2026. 12. 25. 13:05",
                           "2026\u5E7412\u670825\u65E5 13:05",
                           "25/Dec/2026:13:05:00 +0000",
                           "Fri, 25 Dec. 2026 13:05:00 +0000 UTC"}) {
    const SpelledTime time = parse_spelled_time(text).value_or(SpelledTime{});
    EXPECT_EQ(timestamp_text(time.seconds), "2026-12-25T13:05:00Z") << text;
    EXPECT_FALSE(time.ambiguous) << text;
  }
  EXPECT_TRUE(parse_spelled_time("01/02/2026").value().ambiguous);
  for (const char* text :
       {"", "soon", "2026-02-30", "2010-13-05", "2026-12-25 25:00", "2026-12-25 13:05 PST"})
    EXPECT_FALSE(parse_spelled_time(text)) << text;
}

}  // namespace
}  // namespace flopcheck
