#include "bench/programs/native/linux/service.hpp"

#include <grp.h>
#include <pwd.h>

#include "bench/os/files.hpp"

namespace flopcheck {
namespace {

// A key may come several times. Its words add up, and an empty value clears them.
std::map<std::string, Strings> read_unit(const std::string& path) {
  Strings files = {path};
  append(files, list_matching("/etc/systemd/system/" + file_name(path) + ".d", "*.conf"));
  std::map<std::string, Strings> unit;
  for (const std::string& file : files) {
    for (const std::string& line : split(read_file(file).value_or(""), "\r\n")) {
      const size_t equals = line.find('=');
      if (equals == std::string::npos) continue;
      const Strings words = split(line.substr(equals + 1), " \t\"'");
      Strings& values = unit[trim(line.substr(0, equals))];
      words.empty() ? values.clear() : append(values, words);
    }
  }
  return unit;
}

// A path may start with "-", for a file that need not exist, and may have wildcards.
void read_environment_files(const Strings& patterns, Properties& variables) {
  for (const std::string& pattern : patterns) {
    const size_t start = pattern.find_first_not_of("-/");
    if (start == std::string::npos) continue;
    for (const std::string& file : list_matching("/", pattern.substr(start))) {
      for (const std::string& line : split(read_file(file).value_or(""), "\r\n")) {
        const size_t equals = line.find('=');
        const std::string name = trim(line.substr(0, equals));
        if (equals != std::string::npos && name.find_first_of("#; ") == std::string::npos)
          variables[name] = join(split(trim(line.substr(equals + 1)), "\"'"), "");
      }
    }
  }
}

Strings groups_of(const std::string& user) {
  const passwd* account = getpwnam(user.c_str());
  std::vector<gid_t> ids(1024);
  int count = static_cast<int>(ids.size());
  if (account == nullptr || getgrouplist(user.c_str(), account->pw_gid, ids.data(), &count) < 0)
    return {};
  ids.resize(count);
  Strings names;
  for (const gid_t id : ids) {
    const group* one = getgrgid(id);
    names.emplace_back(one == nullptr ? std::to_string(id) : one->gr_name);
  }
  return names;
}

}  // namespace

void enter_service(ProgramStart& launch) {
  for (const std::string& path : list_matching("/etc/systemd/system", "*.wants/*.service")) {
    auto unit = read_unit(path);
    const Strings& command = unit["ExecStart"];
    if (command.empty() || !path_exists(launch.file) ||
        real_path(command[0]) != real_path(launch.file))
      continue;
    Service service{file_name(path), unit["User"].empty() ? "root" : unit["User"].back()};
    service.groups = groups_of(service.user);
    append(service.groups, unit["Group"]);
    append(service.groups, unit["SupplementaryGroups"]);
    const Strings& closed = unit["PrivateDevices"];
    service.sees_devices = closed.empty() || !unit["BindPaths"].empty() ||
                           !contains(split("yes true on 1", " "), closed.back());
    launch.service = service;
    for (const std::string& word : unit["Environment"]) {
      if (const size_t equals = word.find('='); equals != std::string::npos)
        launch.variables[word.substr(0, equals)] = word.substr(equals + 1);
    }
    read_environment_files(unit["EnvironmentFile"], launch.variables);
    return;
  }
}

}  // namespace flopcheck
