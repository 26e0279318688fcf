// helper echo WORD...            prints its arguments and FLOPCHECK_DEVICE, a line each, and exits
// 7 helper spin SECONDS [DLL]...   loads the DLLs, prints its process id, and keeps a CPU busy
// helper hold FILE               keeps the file open as a spreadsheet would, until its input ends
#include <windows.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

int main(int argc, char** argv) {
  const std::string_view task = argv[1];
  if (task == "echo") {
    for (int index = 2; index < argc; ++index) std::puts(argv[index]);
    const char* device = std::getenv("FLOPCHECK_DEVICE");
    std::puts(device == nullptr ? "" : device);
    return 7;
  }
  for (int index = 3; index < argc; ++index) LoadLibraryA(argv[index]);
  if (task == "hold")
    CreateFileA(argv[2], GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr);
  std::printf("%lu\n", GetCurrentProcessId());
  std::fflush(stdout);
  if (task == "hold") return std::getchar() == EOF ? 0 : 1;
  for (const ULONGLONG end_ms = GetTickCount64() + 1000 * std::atoi(argv[2]);
       GetTickCount64() < end_ms;) {
  }
}
