// What "healthy" says about a card, and how each part of that stands.
#pragma once

#include <algorithm>
#include <array>

namespace flopcheck {

enum class Claim { present, right, on_device, full_speed, as_before };

constexpr auto names_of(Claim /*any*/) {
  return std::array{"present", "right", "on_device", "full_speed", "as_before"};
}

inline constexpr std::array all_claims = {Claim::present, Claim::right, Claim::on_device,
                                          Claim::full_speed, Claim::as_before};

// A later one outranks an earlier one: evidence against a claim beats any proof of it.
enum class Standing { untested, proven, doubted, refuted };

constexpr auto names_of(Standing /*any*/) {
  return std::array{"untested", "proven", "doubted", "refuted"};
}

class Claims {
 public:
  Standing operator[](Claim claim) const { return standings_.at(static_cast<size_t>(claim)); }
  void set(Claim claim, Standing standing) { standings_.at(static_cast<size_t>(claim)) = standing; }
  void raise(Claim claim, Standing standing) { set(claim, std::max((*this)[claim], standing)); }
  Standing worst() const { return std::ranges::max(standings_); }

 private:
  std::array<Standing, all_claims.size()> standings_{};
};

}  // namespace flopcheck
