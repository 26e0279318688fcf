// Which devices are one card, and which are one model, whatever their drivers call them.
#pragma once

#include "bench/results/run.hpp"

namespace flopcheck {

// The same text for one piece of hardware under every backend and driver.
std::string card_of(const Device& device, const Inventory& inventory);

// "0000:3b:00" for every function of the card at 0000:3b:00.0.
std::string pci_slot_of(const std::string& address);

// Both are known to be one GPU or accelerator.
bool same_card(const Device& one, const Device& other, const Inventory& inventory);

// Two cards of one model, under one driver.
bool are_twins(const Device& one, const Device& other);

// A device's name without what its driver's version adds: "amd epyc" for "pthread-haswell-AMD
// EPYC".
std::string model_of(const Device& device);

// backend:driver:model
std::string model_id(const Device& device);

// Each device's id, or else its model's, with identical cards numbered in the order of their ids.
Strings device_keys_of(const Measurements& run, bool by_model);

inline bool is_mesa(std::string_view driver) {
  return contains(split("rusticl clover radv anv hasvk nvk lavapipe", " "), driver);
}

}  // namespace flopcheck
