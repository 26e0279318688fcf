#include "bench/machine/host/own_names.hpp"

#include "bench/os/files.hpp"
#include "bench/os/host.hpp"
#include "bench/os/system.hpp"
#include "bench/os/variables.hpp"

namespace flopcheck {

Cleaner own_cleaner(HostNames host_names, Properties variables) {
  // It may be looked up over the network.
  static const std::string account = user_name();
  const std::string home = with_slashes(environment_text(by_system("HOME", "USERPROFILE")));
  Strings accounts = {account};
  for (const char* name : {"USER", "LOGNAME", "USERNAME", "SUDO_USER"})
    accounts.push_back(environment_text(name));
  if (contains(Strings{"home", "users"}, lower_case(file_name(folder_name(home)))))
    accounts.push_back(file_name(home));
  Strings users;
  for (const std::string& name : accounts) {
    // A directory service spells it DOMAIN\name or name@domain.
    const std::string own = name.substr(name.rfind('\\') + 1);
    add_once(users, own.substr(0, own.find('@')));
  }
  Strings hosts;
  for (const std::string& name :
       host_names == HostNames::kept
           ? Strings()
           : Strings{host_name(), environment_text("HOSTNAME"), environment_text("COMPUTERNAME")}) {
    add_once(hosts, name.substr(0, name.find('.')));
    if (std::ranges::count(name, '.') > 1) add_once(hosts, name.substr(name.find('.') + 1));
  }
  Strings secrets;
  variables.merge(all_variables());
  for (const auto& [name, value] : variables) {
    append(secrets, passwords_in(value));
    // A path only says where one is kept.
    if (names_secret(name) && !(is_absolute_path(value) && path_exists(value)))
      secrets.push_back(value);
  }
  return {home, users, hosts, secrets};
}

}  // namespace flopcheck
