// Questions that several rules ask of a run.
#pragma once

#include "bench/component/component.hpp"

namespace flopcheck {

// Nothing if it is not set.
std::optional<std::string> variable(const Facts& facts, const std::string& name);
// NAME="value" for each of these that is set.
Strings settings(const Facts& facts, const Strings& names);
const Node* find_node(const Facts& facts, const std::string& path);

// Null unless this is Windows, and it has an adapter at that address.
const DisplayAdapter* find_adapter(const Facts& facts, const std::string& address);

// A cause explains a backend's lack of devices only if its plugin got as far as looking.
bool plugin_is_loaded(const Facts& facts, std::string_view backend);

struct FailedRow {
  const DeviceRun& device;
  const Result& result;
};
// For each device, its first row with a fault whose detail has this text, which a driver or the
// dynamic linker wrote.
std::vector<FailedRow> rows_mentioning(const Run& run, std::string_view text);
// For each device, its first row with a fault for which this API returned this code.
std::vector<FailedRow> rows_with_code(const Run& run, std::string_view api, int code);
// A cause that puts the devices of these rows out of use. There is at least one row, and the first
// is the evidence.
Diagnosis cause_of(const std::vector<FailedRow>& rows, Subject subject, std::string summary);

// The device gave right answers, has no fault, and is not known to compute on the host.
bool is_working_gpu(const DeviceRun& device);

// The file that a message of the dynamic linker says it cannot find; empty if it says otherwise.
std::string missing_file_in(const std::string& message);
// The message says that a library lacks a version of glibc or of the C++ runtime.
bool names_missing_version(const std::string& message);

// The GPUs that the backends' driver checks have listed.
std::vector<CheckedCard> checked_cards(const Facts& facts);

// The programs that use the API with this title.
std::vector<ProgramUse> programs_using(const Facts& facts, const std::string& api);

// A program that uses the API was named with --for.
bool was_asked_about(const Facts& facts, const std::string& api);

// The plugin is not there or of no use: our limit, never the machine's fault.
bool lacks_plugin(const Backend& backend);

// A resource limit stopped the plugin, or one of its drivers before that listed its devices.
bool was_blocked(const Backend& backend);

// The same, where a GPU's driver may be what was stopped.
bool may_hide_gpus(const Backend& backend);

// By its maker's tables.
DeviceTraits traits_of_device(const Device& device, const Machine& machine);

std::string adapter_text(const DisplayAdapter& adapter);

// For a component: where a library was found, for the doctor and for a run's environment.
Entries::value_type library_entry(const Facts& facts, const std::string& name);
Properties library_version_entry(const Facts& facts, const std::string& name);

// The number that stands just before `mark`, as in "returned -5 (CL_".
std::optional<int> code_before(const std::string& text, std::string_view mark);

}  // namespace flopcheck
