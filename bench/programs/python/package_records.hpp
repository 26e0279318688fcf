// What the installers' records say of one package: its versions, its needs and its lost files.
#pragma once

#include "bench/programs/python/distributions.hpp"
#include "bench/programs/python/known_packages.hpp"

namespace flopcheck {

// These give the program its name, and fill in its `package`.
void read_records(const KnownPackage& known, const Distributions& installed, Program& program);
void read_unknown_records(const Distributions& installed, Program& program);

// For a package that cannot work without the host, and may be for one version of it.
void read_host(const Program& host, const Distributions& installed, Package& package);

}  // namespace flopcheck
