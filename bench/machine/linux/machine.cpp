#include "bench/machine/machine.hpp"
#include "bench/machine/host/pci.hpp"
#include "bench/machine/host/surroundings.hpp"

namespace flopcheck {

Machine read_system() {
  return {.host = describe_host(), .pci = list_display_devices()};
}

}  // namespace flopcheck
