// What the shared code asks about a backend. Every answer has a default, which suits a plugin
// that has no component.
#pragma once

#include "bench/component/rule.hpp"
#include "bench/component/vendor.hpp"

namespace flopcheck {

class LibrarySearch;
class Selector;

enum class ComputeMode { shared, prohibited, exclusive };

// A GPU that a backend's driver check has listed.
struct CheckedCard : PciDevice {
  ComputeMode mode = ComputeMode::shared;
};

// What one of an API's error codes says about the cause.
enum class CodeMeaning {
  other,
  no_memory,
  no_resources,  // Often memory or threads, but a kernel's fault gives it too.
  build_failed,  // A compiler that meets a limit may say no more than this.
};

// What has stopped a sound driver from outside.
struct Obstacle {
  std::string_view code;  // Of its finding.
  std::string summary;
  std::string fix;      // Empty for that of the finding's kind.
  bool likely = false;  // The limit is low enough to be the cause, but nothing proves that.
};

// Advice about a device that this build does not support.
struct Unsupported {
  bool may_skip = false;  // Leaving the device out loses nothing.
  std::string fix;        // Empty for that of the finding's kind.
};

// Why one API offers the program no GPU.
struct Lack {
  std::string evidence;
  std::string fix;
  bool unknown = false;  // The API may offer one after all.
};

// Nothing if the API does offer a GPU.
using Lacks = std::optional<Lack>;

struct BackendTraits {
  const char* title = "";
  std::vector<uint32_t> first_choice_for;  // The vendors whose cards it is the first to drive.
  // A secondary backend comes with the graphics drivers of all makers, and is no card's compute
  // runtime. It ignores the variables with which a scheduler hands out cards.
  bool is_secondary = false;
  bool speed_is_known = true;  // We have measured how fast our kernels run on healthy cards.
  bool compiles = false;       // Its drivers compile at run time, and write files for that.
  bool lacks_full_memory_code = false;  // No error code says that a card is full.
  const char* optional_library = "";    // Its plugin needs this, and a healthy machine may lack it.
  Strings software_drivers;

  // For the cards that it is the first choice for:
  std::vector<CheckedCard> (*checked_cards)(const Facts&) = nothing;
  std::string (*model_name)(const Card&, const Facts&) = nothing;
  bool (*has_gpu_without_pci)(const Facts&) = nothing;
  // Empty if the card is not withheld. Null for the usual signs: device files and masks.
  std::string (*why_withheld)(const Card&, const Facts&) = nullptr;
  bool (*has_runtime)(uint32_t vendor_id, const Facts&) = nothing;  // The maker's own.
  // The card may do without it, if a secondary backend offers the card.
  bool (*is_optional)(const Card&, const Facts&) = nothing;
  std::string (*how_to_reach)(const Card&, const Facts&) = nothing;
  bool (*is_down)(const Run&) = nothing;  // The backend fails on all cards at once.
  Subjects (*disabled_when_down)(const Run&) = nothing;

  Unsupported (*unsupported)(const Device&, const Run&) = nothing;
  CodeMeaning (*meaning_of_code)(int code) = nothing;
  std::optional<Obstacle> (*obstacle_of_code)(int code) = nothing;
  // For saved facts of release 0.1.0, which have a failure's code only in its text.
  std::optional<int> (*code_in_old_text)(const std::string& text) = nothing;
  // For `doctor --for`: the drivers that a program would find, and why it would get no GPU.
  std::optional<std::vector<Icd>> (*find_drivers)(const LibrarySearch&) = nothing;
  Lacks (*lacks_gpu)(const std::optional<std::vector<Icd>>& drivers, const Run&) = nullptr;
  // Adds the variables that make its programs use the winners of `pick`.
  void (*select)(Selector&) = nothing;
};

}  // namespace flopcheck
