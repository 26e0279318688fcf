// Which cards the jobs of `pick` hold, among all users of the machine. A hold lasts for as long as
// the process that took it lives, through an exec too, and needs no open file.
#pragma once

#include <memory>
#include <string>

namespace flopcheck {

class CardHolds {
 public:
  // For as long as it lives, every other pick waits to read or take a hold. The wait has a limit,
  // so that a pick which was stopped cannot keep the others from starting.
  explicit CardHolds(double max_wait_s);
  CardHolds(const CardHolds&) = delete;
  CardHolds& operator=(const CardHolds&) = delete;
  ~CardHolds();

  // A card's name has only letters, digits and hyphens.
  size_t holders(const std::string& card) const;
  // Returns an error message, which is empty on success.
  std::string hold(const std::string& card) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flopcheck
