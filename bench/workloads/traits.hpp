// What reports and rules ask about a case. These also accept a workload that is not in the table.
#pragma once

#include "bench/model/case.hpp"

namespace flopcheck {

// A probe measures one limit of a device, and is not work that a user would run on it.
bool is_probe(const Case& what);

Unit unit_of(const Case& what);

// In the case's unit.
double rate_of(const Case& what, const Demand& demand, double launch_s);

// Roughly the number of multiply-adds, to tell which of two cases loads a device more.
double load_of(const Case& what);

}  // namespace flopcheck
