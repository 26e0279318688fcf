#include "bench/results/reading/extra.hpp"

#include <new>

namespace flopcheck {

void* JsonMemory::Realloc(void* old, size_t /*old_bytes*/, size_t bytes) {
  void* memory = std::realloc(old, std::max<size_t>(bytes, 1));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

bool parse_extra(std::string& text, ExtraDocument& document) {
  // Iterative, so that no depth of nesting can overflow the stack.
  constexpr unsigned flags = rapidjson::kParseIterativeFlag | rapidjson::kParseInsituFlag |
                             rapidjson::kParseNumbersAsStringsFlag;
  auto read = [&](auto& /*handler*/) {
    rapidjson::InsituStringStream input(text.data());
    rapidjson::GenericReader<rapidjson::UTF8<>, rapidjson::UTF8<>, JsonMemory> reader;
    return !reader.Parse<flags>(input, document).IsError();
  };
  return document.Populate(read).IsObject();
}

const Extra& member_in(const Extra& object, const char* name) {
  static const Extra nothing;
  if (!object.IsObject()) return nothing;
  const auto member = object.FindMember(name);
  return member == object.MemberEnd() ? nothing : member->value;
}

std::span<const Extra> list_in(const Extra& object, const char* name) {
  const Extra& value = member_in(object, name);
  if (value.IsArray()) return {value.Begin(), value.Size()};
  return {&value, value.IsNull() ? 0U : 1U};
}

std::optional<double> number_in(const Extra& object, const char* name) {
  const Extra& value = member_in(object, name);
  const double number = value.IsNumber() ? value.GetDouble() : -1;
  return number >= 0 && number <= max_rate ? std::optional(number) : std::nullopt;
}

std::string text_in(const Extra& object, const char* name) {
  const Extra& value = member_in(object, name);
  return value.IsString() ? value.GetString() : "";
}

Strings texts_in(const Extra& object, const char* name) {
  Strings texts;
  for (const Extra& value : list_in(object, name)) {
    if (value.IsString()) texts.emplace_back(value.GetString());
  }
  return texts;
}

Properties properties_in(const Extra& object, const char* name) {
  Properties properties;
  const Extra& members = member_in(object, name);
  if (!members.IsObject()) return properties;
  for (const auto& member : members.GetObject()) {
    if (member.value.IsString()) properties[member.name.GetString()] = member.value.GetString();
  }
  return properties;
}

Numbers rates_in(const Extra& object, const char* name) {
  const std::span<const Extra> values = list_in(object, name);
  Numbers rates;
  rates.reserve(values.size());
  for (const Extra& value : values) {
    const double rate = rates.emplace_back(value.IsNumber() ? value.GetDouble() : 0);
    if (rate < min_rate || rate > max_rate) return {};
  }
  return rates;
}

}  // namespace flopcheck
