// What the test libraries are told to play. README.md lists the variables.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "bench/base/text.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/files.hpp"

namespace fake {

inline double setting(const char* name, double otherwise) {
  return flopcheck::parse_number(flopcheck::environment_text(name)).value_or(otherwise);
}

inline std::vector<int> architectures() {
  const std::string text = flopcheck::environment_text("FAKE_CUDA_DEVICES");
  std::vector<int> list;
  for (const std::string& entry : flopcheck::split(text.empty() ? "90" : text, ",")) {
    list.push_back(std::stoi(entry));
  }
  return list;
}

[[noreturn]] inline void hang() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

// The code that this call is told to return; 0 for none.
inline int injected(const std::string& call) {
  static const auto entries = flopcheck::split(flopcheck::environment_text("FAKE_CUDA_FAIL"), ",");
  for (const std::string& entry : entries) {
    if (!entry.starts_with(call + "=")) continue;
    if (entry.ends_with("=hang")) hang();
    if (entry.ends_with("=abort")) std::abort();
    return std::stoi(entry.substr(call.size() + 1));
  }
  return 0;
}

// The program is to behave as if it lacked this wait.
inline bool is_removed(const char* wait) {
  return flopcheck::contains(flopcheck::split(flopcheck::environment_text("FAKE_CUDA_REMOVE"), ","),
                             wait);
}

// The driver and a context take the rest.
inline double default_free_mib() {
  return setting("FAKE_CUDA_MEMORY_MIB", 1024) - 124;
}

// The entry for this card in a list such as "2,0.5", or the last one.
inline double setting_for(int card, const char* name, double otherwise) {
  const auto values = flopcheck::split(flopcheck::environment_text(name), ",");
  return values.empty() ? otherwise : std::stod(values[std::min<size_t>(card, values.size() - 1)]);
}

// A card's speed with 16-bit inputs, over that in f32. The default is what a healthy one may reach.
inline double matrix_gain(int card, bool bf16) {
  const int architecture = architectures().at(card);
  const double usual = architecture == 80                              ? 14
                       : architecture == 90 || architecture / 10 == 10 ? 10
                       : architecture < 80                             ? 7
                                                                       : 3.6;
  return setting_for(card, bf16 ? "FAKE_CUDA_BF16_GAIN" : "FAKE_CUDA_F16_GAIN",
                     setting_for(card, "FAKE_CUDA_MATRIX_GAIN", usual));
}

// When the process loaded the driver, or else when it first launched FAKE_CUDA_COUNT_FROM.
inline std::atomic<double> count_from_s =
    flopcheck::environment_text("FAKE_CUDA_COUNT_FROM").empty() ? flopcheck::now_s() : INFINITY;

inline void note_launch(const std::string& kernel) {
  static const std::string first = flopcheck::environment_text("FAKE_CUDA_COUNT_FROM");
  if (kernel == first && std::isinf(count_from_s.load())) count_from_s = flopcheck::now_s();
}

// As many seconds have passed since then as this card's entry says. 0 means never.
inline bool has_come(int card, const char* name) {
  const double after_s = std::getenv(name) == nullptr ? 0 : setting_for(card, name, 0);
  return after_s > 0 && flopcheck::now_s() > count_from_s + after_s;
}

// The cards that CUDA shows, by ordinal. NVML shows them all. This follows NVIDIA's guide and
// shares nothing with the product's parser: an entry that is no valid index ends the list.
inline std::vector<int> visible_cards() {
  const std::vector<int> all = architectures();
  std::vector<int> cards(all.size());
  std::iota(cards.begin(), cards.end(), 0);
  if (flopcheck::environment_text("CUDA_DEVICE_ORDER") != "PCI_BUS_ID") {
    std::ranges::stable_sort(cards, std::greater(), [&](int card) { return all[card]; });
  }
  const char* mask = std::getenv("CUDA_VISIBLE_DEVICES");
  if (mask == nullptr) return cards;
  std::vector<int> chosen;
  for (const std::string& entry : flopcheck::split(mask, ",")) {
    char* end = nullptr;
    const long index = std::strtol(entry.c_str(), &end, 10);
    if (end == entry.c_str() || index < 0 || index >= std::ssize(cards)) break;
    if (flopcheck::contains(chosen, cards[index])) return {};
    chosen.push_back(cards[index]);
  }
  return chosen;
}

inline std::string card_name(int card) {
  const std::string name = flopcheck::environment_text("FAKE_CUDA_NAME");
  return name.empty() ? "Test GPU sm_" + std::to_string(architectures().at(card)) : name;
}

// The last byte but one of each card's UUID.
inline int batch() {
  return static_cast<int>(setting("FAKE_CUDA_BATCH", 0xee));
}

inline int pci_bus(int card) {
  return 0x3b + card;
}

}  // namespace fake
