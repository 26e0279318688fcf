#include "bench/machine/host/surroundings.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "bench/os/files.hpp"
#include "bench/os/linux/descriptor.hpp"

namespace flopcheck {

std::vector<Node> try_gpu_nodes() {
  Strings paths = list_like("/dev", "nvidia");
  std::erase_if(paths, [](const std::string& path) {
    return !path.ends_with("nvidiactl") && !path.ends_with("nvidia-uvm") &&
           !parse_count(file_name(path).substr(std::strlen("nvidia")));
  });
  append(paths, list_like("/dev/dri", "renderD"));
  append(paths, {"/dev/kfd", "/dev/dxg", "/dev/nvmap"});

  std::vector<Node> nodes;
  for (const std::string& path : paths) {
    struct stat state {};
    if (stat(path.c_str(), &state) != 0) continue;
    const Descriptor opened(open(path.c_str(), O_RDWR | O_CLOEXEC));
    const int error = opened ? 0 : errno;
    const group* owner = getgrgid(state.st_gid);
    nodes.push_back({.path = path,
                     .error = error == 0        ? ""
                              : error == EACCES ? "EACCES"
                              : error == EPERM  ? "EPERM"
                                                : std::strerror(error),
                     .mode = fmt::format("{:04o}", state.st_mode & 0777U),
                     .group = owner == nullptr ? std::to_string(state.st_gid) : owner->gr_name});
  }
  return nodes;
}

}  // namespace flopcheck
