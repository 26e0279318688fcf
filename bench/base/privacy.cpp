#include "bench/base/privacy.hpp"

#include <cctype>

namespace flopcheck {
namespace {

constexpr size_t none = std::string::npos;
// A name this long does not occur in another word by chance. A shorter "secret" is just a setting.
constexpr size_t min_distinct_letters = 6;
constexpr size_t min_word_letters = 3;
constexpr std::string_view path_ends = "/\t\r\n:;,'\"`()=|<>";

// Generic names of accounts and machines. They stay, as rules look for them in drivers' messages.
const Strings impersonal_names = split(
    "root user users admin administrator default guest home host localhost local localdomain "
    "nobody test app dev run runner worker build builder docker container server desktop laptop "
    "node workstation compute render video device driver kernel memory system linux windows ubuntu "
    "debian fedora centos rocky arch archlinux nixos slurm python conda venv env torch pytorch "
    "tensor tensorflow jax ray jupyter ollama llama nvidia amd amdgpu rocm hip intel mesa pocl gpu "
    "native portable geforce quadro tesla titan radeon arc xeon epyc ryzen jetson orin lib bin usr "
    "opt etc tmp var sys mnt gnu icd src data work flopcheck true false none wsl all auto idle "
    "open power secret " FLOPCHECK_BACKEND_NAMES,
    " ");
// Names of people and machines that are also names of chips and settings.
const Strings names_like_words = split(
    "ada max min will can may mark job page core ram iris xavier thor vega grace spark pascal "
    "ampere volta turing kepler maxwell fermi hopper blackwell navi polaris phoenix raphael renoir "
    "instinct",
    " ");

// Such as h100, gh200 or mi300x.
bool is_like_model(const std::string& lower) {
  const size_t digit = lower.find_first_of("0123456789");
  return digit != none &&
         contains(split("a b h l p t v gh gb mi gfx", " "), lower.substr(0, digit)) &&
         lower[digit] != '0' && lower.find_first_not_of("0123456789asx", digit) == none;
}

// The rules look for these paths, in which a short name is only a coincidence.
bool is_system_path(std::string_view path) {
  static const Strings folders =
      split("/usr/lib /usr/local/cuda /lib /etc/ /proc/ /sys/ /dev/", " ");
  return starts_with_any(path, folders);
}

bool is_letter(const std::string& text, size_t at) {
  return at < text.size() && std::isalpha(static_cast<unsigned char>(text[at])) != 0;
}

bool is_word_part(const std::string& text, size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

// Windows paths ignore case, and accept / and \. The result has the same length as the text.
std::string folded(std::string_view text) {
  std::string lower = lower_case(text);
  std::ranges::replace(lower, '\\', '/');
  return lower;
}

// Replaces parts of the text that start with `start`. `end_of` gives the end of each, or `none`.
template <typename EndOf>
void replace_parts(std::string& text, const std::string& start, size_t kept, std::string_view by,
                   const EndOf& end_of) {
  const std::string plain = folded(text);
  std::string result;
  size_t done = 0;
  for (size_t at = plain.find(start); at != none; at = plain.find(start, std::max(at + 1, done))) {
    const size_t end = end_of(at);
    if (end == none) continue;
    result.append(text, done, at + kept - done).append(by);
    done = end;
  }
  if (done > 0) text = result.append(text, done);
}

// A folder's name may hold blanks, as in "Ann Lee" or "ann lee/bin", and a sentence may follow it.
size_t end_of_folder_name(const std::string& text, size_t start) {
  constexpr size_t max_name_bytes = 256;
  const std::string rest = folded(std::string_view(text).substr(start, max_name_bytes));
  const size_t limit = std::min(rest.find_first_of(path_ends), rest.size());
  if (limit == 0) return none;
  if (limit < rest.size() && rest[limit] == '/' && rest[limit - 1] != ' ' &&
      std::count(rest.data(), rest.data() + limit, ' ') < 3)
    return start + limit;
  size_t end = std::min(rest.find(' '), limit);
  for (; end + 1 < limit; end = std::min(rest.find(' ', end + 1), limit)) {
    const auto next = static_cast<unsigned char>(text[start + end + 1]);
    if (std::isupper(next) == 0 && next < 0x80) break;
  }
  return start + end;
}

void hide_homes(std::string& text, const std::string& home) {
  if (!home.empty()) {
    replace_parts(text, home, 0, "~", [&](size_t at) {
      const size_t end = at + home.size();
      const bool is_whole = end == text.size() || contains(path_ends, text[end]) ||
                            text[end] == '\\' || text[end] == ' ';
      return is_whole && !is_word_part(text, at - 1) ? end : none;
    });
  }
  for (const std::string homes : {"/users/", "/home/"}) {
    replace_parts(text, homes, homes.size(), "USER", [&](size_t at) {
      const size_t start = at + homes.size();
      return folded(text.substr(start, 6)) == "users/" ? none : end_of_folder_name(text, start);
    });
  }
}

void hide_passwords(std::string& text) {
  constexpr size_t max_part_bytes = 256;
  replace_parts(text, "://", 3, "SECRET", [&](size_t at) {
    const std::string_view rest = std::string_view(text).substr(at + 3, max_part_bytes);
    const size_t sign = rest.substr(0, rest.find_first_of("/ \t\n")).rfind('@');
    return sign == none ? none : at + 3 + sign;
  });
  replace_parts(text, "=", 1, "SECRET", [&](size_t at) {
    size_t start = at;
    while (is_word_part(text, start - 1) || (start > 0 && text[start - 1] == '_')) --start;
    if (!names_secret(text.substr(start, at - start))) return none;
    const size_t end = std::min(text.find_first_of(" \t\r\n;,&", at), text.size());
    return end > at + 1 ? end : none;
  });
}

}  // namespace

bool names_secret(std::string_view name) {
  static const Strings words = split("key token secret pass auth credential cookie", " ");
  static const Strings others = split("tokens tokenizer keyboard author_ passes bypass", " ");
  std::string lower = lower_case(name);
  for (const std::string& other : others) lower = replaced(lower, other, "");
  return std::ranges::any_of(words, [&](const std::string& word) { return mentions(lower, word); });
}

Strings passwords_in(std::string_view text) {
  Strings passwords;
  for (const std::string& part : mentions(text, "://") ? split(text, "/ \t\n") : Strings()) {
    const size_t colon = part.find(':');
    const size_t sign = part.rfind('@');
    if (sign != none && colon < sign) passwords.push_back(part.substr(colon + 1, sign - colon - 1));
  }
  return passwords;
}

Cleaner::Cleaner(std::string_view home, const Strings& users, const Strings& hosts,
                 const Strings& secrets)
    : home_(folded(home)) {
  while (home_.ends_with('/')) home_.pop_back();
  if (!mentions(home_, "/")) home_.clear();
  for (const bool is_host : {false, true}) {
    for (const std::string& name : is_host ? hosts : users) {
      const std::string lower = lower_case(name);
      const bool is_number = lower.find_first_not_of("0123456789.-") == none;
      if ((is_number && name.size() < min_distinct_letters) || contains(impersonal_names, lower))
        continue;
      names_.push_back({name, is_host,
                        is_number || name.size() < min_word_letters ||
                            contains(names_like_words, lower) || is_like_model(lower)});
    }
  }
  std::ranges::sort(names_, std::greater(), [](const Name& name) { return name.text.size(); });
  for (const std::string& secret : secrets) {
    if (secret.size() >= min_distinct_letters && !contains(impersonal_names, lower_case(secret)))
      secrets_.push_back(secret);
  }
}

size_t Cleaner::end_of(const Name& name, const std::string& text, size_t at) {
  size_t end = at + name.text.size();
  if (name.only_in_paths || name.text.size() < min_distinct_letters) {
    const size_t start = text.find_last_of(" \t\n:;='\"(", at) + 1;
    const bool in_path = text.find_first_of("/\\", start) < text.find_first_of(" \t\n", end);
    const auto joins = in_path && !name.only_in_paths ? is_letter : is_word_part;
    const bool is_coincidence =
        in_path ? (name.only_in_paths || name.text.size() <= min_word_letters) &&
                      is_system_path(std::string_view(text).substr(start))
                : name.only_in_paths;
    if (is_coincidence || joins(text, at - 1) || joins(text, end)) return none;
  }
  // A host's domain is hidden with its name.
  while (name.is_host && end < text.size() && text[end] == '.' && is_word_part(text, end + 1)) {
    for (++end; is_word_part(text, end) || (end < text.size() && text[end] == '-');) ++end;
  }
  return end;
}

std::string Cleaner::operator()(std::string_view text) const {
  std::string clean(text);
  if (clean.empty()) return clean;
  for (const std::string& secret : secrets_) clean = replaced(clean, secret, "SECRET");
  if (clean.find_first_of("/\\=") != none) {
    hide_passwords(clean);
    hide_homes(clean, home_);
  }
  for (const Name& name : names_) {
    replace_parts(clean, folded(name.text), 0, name.is_host ? "HOST" : "USER",
                  [&](size_t at) { return end_of(name, clean, at); });
  }
  return clean;
}

}  // namespace flopcheck
