// Each command gathers, judges, stores and reports, and gives its exit code.
#pragma once

#include "bench/commands/arguments.hpp"

namespace flopcheck {

int run_command(const Arguments& arguments);
int devices_command(const Arguments& arguments);
int doctor_command(const Arguments& arguments);
int watch_command(const Arguments& arguments);
int burn_command(const Arguments& arguments);
int compare_command(const Arguments& arguments);
int try_command(const Arguments& arguments);
int pick_command(const Arguments& arguments);
int export_command(const Arguments& arguments);
int report_command(const Arguments& arguments);
int history_command(const Arguments& arguments);
int fleet_command(const Arguments& arguments);

}  // namespace flopcheck
