// One piece of hardware, whichever backends offer it.
#pragma once

#include "bench/model/claims.hpp"
#include "bench/model/machine.hpp"

namespace flopcheck {

enum class Reach {
  reached,   // By a backend that is not secondary.
  withheld,  // On purpose: it belongs to another job, container or virtual machine.
  unreached,
  secondary_only,  // A secondary backend offers it, and it has never had a compute runtime.
  needless,        // Unreached, and rightly so: it is only for display.
  not_judged,      // Its backend was left out, was stopped, or is not in this build.
};

// The most direct evidence that a card exists.
enum class CardSource {
  bus,       // The PCI bus or, where that is hidden, NVIDIA's kernel module or NVML.
  check,     // A driver check, as in a sandbox.
  device,    // A plugin's device. Each device that calls itself a CPU is such a card of its own.
  kept_run,  // Only that: the machine has lost it.
};

struct Card : PciDevice {
  std::string name;  // "the NVIDIA GPU at 0000:3b:00.0"
  bool integrated = false;
  Reach reach = Reach::unreached;
  std::string reason;     // Why it is withheld or needless.
  std::string secondary;  // The title of the secondary backend that offers it, if one does.
  CardSource source = CardSource::bus;
  bool is_cpu = false;
  Strings devices;  // The ids of its devices, under every backend.
  Claims claims;
};

// False for a card of another job or container, or of a backend that was left out.
inline bool is_judged(const Card& card) {
  return card.reach != Reach::withheld && card.reach != Reach::not_judged;
}

inline bool can_have(const Card& card, Claim claim) {
  return !card.is_cpu || claim == Claim::right || claim == Claim::as_before;
}

// A physical GPU as a later run can recognise it: by its model, since a restarted cloud machine
// gets other cards. Users store these values, so a member keeps its name and its meaning.
struct RememberedCard {
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;  // 0 unless the PCI bus showed it.
  std::string model;       // Empty unless a driver named it.
  std::string backend;     // The first that offers it.
  Strings restrictions;    // The container, job and masks under which it was seen.

  bool operator==(const RememberedCard&) const = default;
};

}  // namespace flopcheck
