// The model's values as JSON, between processes and in the file of `doctor --save`. Members go by
// name. One that is absent keeps its default and an unknown one is skipped, so that files of other
// releases open. A value of the wrong type throws a UsageError that names the member.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace flopcheck {

using RawJson = nlohmann::json;

template <typename Value>
RawJson to_stored(const Value& value);
template <typename Value>
Value from_stored(const RawJson& json);

}  // namespace flopcheck
