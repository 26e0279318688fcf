#include "bench/model/results/flat_json.hpp"

#include <gtest/gtest.h>

namespace flopcheck {
namespace {

TEST(FlatJson, FindsMembersAndNotWhatIsInsideThem) {
  FlatJson json;
  const auto root =
      json.parse(R"({"a": {"b": [1, {"c": 2}], "d": "x\u00e9"}, "b": -3, "t": true})");
  EXPECT_EQ(root["b"].number(), -3);
  EXPECT_EQ(root["a"]["d"].text(), "x\xC3\xA9");
  EXPECT_EQ(root["d"].text(), std::nullopt);
  EXPECT_TRUE(root["t"].is_true());
  const auto list = root["a"]["b"].items();
  ASSERT_EQ(list.size(), 2);
  EXPECT_EQ(list[0].key(), "");
  EXPECT_EQ(list[1]["c"].number(), 2);
  EXPECT_EQ(root.items().back().key(), "t");
}

TEST(FlatJson, GivesNothingForWhatAValueIsNot) {
  FlatJson json;
  const auto root = json.parse(R"({"n": 1, "n": 1.5, "s": "1", "f": false, "z": null, "e": []})");
  EXPECT_EQ(root["n"].items().at(0).number(), 1.5);
  EXPECT_EQ(root["n"]["n"]["n"].number(), std::nullopt);
  EXPECT_EQ(root["s"].number(), std::nullopt);
  EXPECT_FALSE(root["f"].is_true());
  for (const char* name : {"z", "e", "absent"}) EXPECT_TRUE(root[name].items().empty()) << name;
}

TEST(FlatJson, RefusesDamageAndThenReadsTheNextDocument) {
  FlatJson json;
  for (const char* text : {"", R"({"a": [1)", R"({"a": 1} x)", R"({"a": 1e999})"})
    EXPECT_TRUE(json.parse(text).items().empty()) << text;
  const size_t depth = 200'000;
  const std::string deep = std::string(depth, '[') + std::string(depth, ']');
  EXPECT_EQ(json.parse(R"({"deep": )" + deep + R"(, "a": 2})")["a"].number(), 2);
}

}  // namespace
}  // namespace flopcheck
