// What a case's workload says about its rate.
#pragma once

#include "bench/model/case.hpp"

namespace flopcheck {

// A probe measures one limit of a device, and is no job that a user would run on it.
bool is_probe(const Case& what);

Unit unit_of(const Case& what);

// In that unit.
double rate_of(const Case& what, const Demand& demand, double launch_s);

// Roughly its multiply-adds, to tell which of two cases loads a device more.
double load_of(const Case& what);

}  // namespace flopcheck
