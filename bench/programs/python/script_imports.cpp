#include "bench/programs/python/python_environment.hpp"

#include <deque>
#include <set>

#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

// This many files take a few hundredths of a second. The script's own modules are read first.
constexpr size_t max_followed_files = 500;

// Python code without its comments and strings, and with continued lines joined.
std::string code_in(std::string_view text) {
  std::string code;
  for (size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size();) {
    const char letter = text[at];
    if (letter == '#') {
      at = text.find_first_of("\r\n", at);
    } else if (letter == '"' || letter == '\'') {
      const bool is_long = text.substr(at, 3) == std::string(3, letter);
      const std::string quote(is_long ? 3 : 1, letter);
      at += quote.size();
      while (at < text.size() && text.substr(at, quote.size()) != quote &&
             (is_long || text[at] != '\n'))
        at += text[at] == '\\' ? 2 : 1;
      if (at < text.size() && text[at] == letter) at += quote.size();
    } else if (letter == '\\') {
      at += text.substr(at + 1, 2) == "\r\n" ? 3 : 2;
    } else {
      code += text[at++];
    }
  }
  return code;
}

// "import a.b as c, d" gives a.b and d. "from .a import b" gives .a and .a.b, as b may be a module.
Strings modules_in_statement(const std::string& statement) {
  const Strings words = split(statement, " \t,()");
  const bool has_from = words.size() > 2 && words[0] == "from" && words[2] == "import";
  if (!has_from && (words.empty() || words[0] != "import")) return {};
  Strings modules = has_from ? Strings{words[1]} : Strings();
  const std::string parent = !has_from ? "" : words[1].ends_with('.') ? words[1] : words[1] + ".";
  for (size_t at = has_from ? 3 : 1; at < words.size(); ++at) {
    if (words[at] != "as" && words[at - 1] != "as") modules.push_back(parent + words[at]);
  }
  return modules;
}

Strings modules_in(const std::string& file, bool only_unconditional) {
  Strings modules;
  for (const std::string& line : split(code_in(read_file(file).value_or("")), "\r\n")) {
    if (only_unconditional && !line.starts_with("import ") && !line.starts_with("from ")) continue;
    for (const std::string& statement : split(line, ";:"))
      append(modules, modules_in_statement(statement));
  }
  return modules;
}

// The files of the module and of the packages above it; empty if it is not in this folder.
Strings files_of(const std::string& module, std::string folder) {
  Strings files;
  for (const std::string& part : split(module, ".")) {
    folder += "/" + part;
    for (const std::string& file : {folder + "/__init__.py", folder + ".py"}) {
      if (path_exists(file)) files.push_back(file);
    }
  }
  return files;
}

}  // namespace

Strings imported_packages(const std::string& script, const Strings& sites, const Strings& ends) {
  if (!script.ends_with(".py") && read_file(script, 2) != "#!") return {};
  const std::string home = folder_name(real_path(script));
  Strings packages;
  std::set<std::string> seen;
  // Each file, and whether it is one of the script's own.
  std::deque<std::pair<std::string, bool>> waiting = {{real_path(script), true}};
  const auto follow = [&](const Strings& files, bool is_own) {
    for (const std::string& file : files) {
      if (seen.insert(file).second)
        waiting.emplace(is_own ? waiting.begin() : waiting.end(), file, is_own);
    }
    return !files.empty();
  };
  for (size_t count = 0; !waiting.empty() && count < max_followed_files; ++count) {
    const auto [file, is_own] = waiting.front();
    waiting.pop_front();
    for (const std::string& module : modules_in(file, !is_own)) {
      if (module.starts_with('.')) {
        std::string folder = file;
        for (size_t at = 0; at < module.size() && module[at] == '.'; ++at)
          folder = folder_name(folder);
        follow(files_of(module, folder), is_own);
        continue;
      }
      const std::string package = module.substr(0, module.find('.'));
      add_once(packages, package);
      if (contains(ends, package) || (is_own && follow(files_of(module, home), true))) continue;
      for (const std::string& site : sites) {
        if (follow(files_of(module, site), false)) break;
      }
    }
  }
  return packages;
}

}  // namespace flopcheck
