// A row's `extra`. RapidJSON reads it, because nlohmann's parser would be the largest cost of
// reading a fleet. A member that is absent or of another type is empty, and is no error.
#pragma once

#include <rapidjson/document.h>

#include <cstdlib>
#include <span>

#include "bench/base/statistics.hpp"
#include "bench/base/text.hpp"

namespace flopcheck {

// RapidJSON's own allocator would crash where memory runs out. This one throws.
struct JsonMemory {
  static constexpr bool kNeedFree = true;
  static void* Malloc(size_t bytes) { return Realloc(nullptr, 0, bytes); }
  static void* Realloc(void* old, size_t old_bytes, size_t bytes);
  static void Free(void* memory) { std::free(memory); }
};

struct ExtraDocument
    : rapidjson::GenericDocument<rapidjson::UTF8<>, rapidjson::MemoryPoolAllocator<JsonMemory>,
                                 JsonMemory> {
  // RapidJSON's own conversion reads out of bounds at an absurd exponent.
  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return Double(parse_number({text, size}).value_or(-1));
  }
};

using Extra = ExtraDocument::ValueType;

// Whatever lies outside these is damage, and would overflow the statistics.
inline constexpr double min_rate = 1e-30;
inline constexpr double max_rate = 1e30;

// False unless the text is one whole object. The document points into the text, which it changes.
bool parse_extra(std::string& text, ExtraDocument& document);

const Extra& member_in(const Extra& object, const char* name);
// An array's elements. Any other value is a list of itself, and null an empty one.
std::span<const Extra> list_in(const Extra& object, const char* name);
std::optional<double> number_in(const Extra& object, const char* name);
std::string text_in(const Extra& object, const char* name);
Strings texts_in(const Extra& object, const char* name);
Properties properties_in(const Extra& object, const char* name);
// Empty unless every one is a rate.
Numbers rates_in(const Extra& object, const char* name);

}  // namespace flopcheck
