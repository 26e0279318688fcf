#include "bench/component/component.hpp"

namespace flopcheck {
namespace {

template <typename Wanted>
const Component& find_component(const Wanted& wanted) {
  static const Component none;
  const auto found = std::ranges::find_if(components(), wanted);
  return found == components().end() ? none : *found;
}

}  // namespace

#define COMPONENT(name) Component name##_component();
#include "components.inc"
#undef COMPONENT

const std::vector<Component>& components() {
  static const std::vector<Component> all = [] {
    std::vector<Component> list;
#define COMPONENT(folder) list.emplace_back(folder##_component()).name = #folder;
#include "components.inc"
#undef COMPONENT
    return list;
  }();
  return all;
}

const Component& component_named(std::string_view name) {
  return find_component([&](const Component& one) { return one.name == name; });
}

const BackendTraits& traits_of(std::string_view backend) {
  return component_named(backend).backend;
}

const VendorTraits& vendor_of(uint32_t vendor_id) {
  return find_component([&](const Component& one) { return one.vendor.id == vendor_id; }).vendor;
}

const Component& first_backend_for(uint32_t vendor_id) {
  return find_component(
      [&](const Component& one) { return contains(one.backend.first_choice_for, vendor_id); });
}

std::vector<Attempt*> edit_attempts(Facts& facts) {
  std::vector<Attempt*> attempts;
  // An attempt that was made lies in `facts`, and not in the constant that stands for absent facts.
  for (const Attempt* attempt : from_all(&Component::attempts, facts)) {
    if (attempt->tried || attempt->outcome == Outcome::limited)
      attempts.push_back(const_cast<Attempt*>(attempt));
  }
  return attempts;
}

}  // namespace flopcheck
