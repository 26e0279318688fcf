// Takes names and secrets out of text that is to be shared.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

// Stands for the value of a variable that is recorded by its name alone.
inline const std::string withheld_value = "(set)";

// Whether a variable's name suggests a secret, such as HF_TOKEN or api_key.
bool names_secret(std::string_view name);

// The passwords in the text's URLs.
Strings passwords_in(std::string_view text);

class Cleaner {
 public:
  Cleaner(std::string_view home, const Strings& users, const Strings& hosts,
          const Strings& secrets);

  // The home folder becomes "~", and anyone's home becomes /home/USER or C:\Users\USER. The names
  // become USER and HOST. The secrets, a URL's password and the value in token=VALUE become SECRET.
  // Generic names, such as root, ubuntu or nvidia, stay.
  std::string operator()(std::string_view text) const;

 private:
  struct Name {
    std::string text;
    bool is_host, only_in_paths;
  };

  static size_t end_of(const Name& name, const std::string& text, size_t at);

  std::string home_;
  std::vector<Name> names_;  // The longest first.
  Strings secrets_;
};

}  // namespace flopcheck
