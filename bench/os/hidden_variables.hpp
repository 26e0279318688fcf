// Google Benchmark takes its flags' defaults from BENCHMARK_* and V while it is being loaded,
// before main. They could filter or repeat our benchmarks, or print, so a program that links this
// has them removed earlier still.
#pragma once

namespace flopcheck {

void restore_hidden_variables();

}  // namespace flopcheck
