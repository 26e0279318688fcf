#pragma once

#include "bench/machine/queries.hpp"

namespace flopcheck {

struct Selection {
  Properties variables;
  Strings notices;  // One for each GPU that they hide, and for each that they must leave in sight.
};

// Works out what makes other programs use the winners, which share a driver. It only narrows what
// this process has inherited, and it hides no GPU that was not judged, since a program would then
// fall back to the CPU. `present` is a listing of the machine as it is now, `judged` the run that
// was ranked, `patterns` those of --device, and `busy` the ids of the GPUs that other programs
// have.
class Selector {
 public:
  Selector(const std::vector<Device>& winners, const Run& present, const Run& judged,
           const Strings& patterns, const Strings& busy);

  Selection selection;

  // The rest is for each backend's part of the work.
  const std::vector<Device>& winners;
  const Run& present;
  std::vector<Device> cards;   // The winners, as the first backend lists them.
  std::vector<Device> others;  // The GPUs that did not win.
  std::vector<Device> secondary_others;

  // `gets_another` says that the program still gets a device that suits it. A GPU that is busy, or
  // that --device leaves out, may then be hidden too.
  bool may_hide(const Device& gpu, bool gets_another) const;
  // For the variables that choose a driver.
  bool gets_another_than(const Device& gpu) const;
  void tell(const Device& gpu, const std::string& what);
  void tell_hidden(const Device& gpu, const std::string& variable);
  void tell_kept(const Device& gpu);
  // Adds those of the list's other GPUs that must stay in sight. Gives whether any may be hidden.
  bool add_kept(const std::string& list, std::vector<Device>& shown);

 private:
  bool is_same(const Device& one, const Device& other) const;
  // The makers' variables count cards as their compute runtimes do, and a secondary backend does
  // not.
  Device as_first_listed(const Device& winner) const;
  bool is_busy(const Device& gpu) const;
  void narrow_own_list(const std::string& list);

  const Run& judged_;
  const Strings& patterns_;
  const Strings& busy_;
  std::vector<Device> told_;
};

}  // namespace flopcheck
