// Preloaded before Mesa's drm-shim, it supplies the two calls that Intel's OpenCL driver makes and
// the shim does not answer.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <string_view>

#define EXPORT extern "C" __attribute__((visibility("default")))

// NOLINTNEXTLINE(bugprone-reserved-identifier): it is the C library's name.
EXPORT int __open_2(const char* path, int flags) {
  return open(path, flags);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORT ssize_t readlink(const char* path, char* target, size_t room) noexcept {
  if (std::string_view(path) != "/sys/dev/char/226:128")
    return reinterpret_cast<decltype(&readlink)>(dlsym(RTLD_NEXT, "readlink"))(path, target, room);
  constexpr std::string_view node = "../../devices/pci0000:00/0000:00:02.0/drm/renderD128";
  return static_cast<ssize_t>(node.copy(target, room));
}
