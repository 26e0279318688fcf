// CLBlast, opened at run time, with whatever tuning it was installed with.
#pragma once

#include <memory>

#include "backends/opencl/plugin/step.hpp"

namespace flopcheck::opencl {

std::unique_ptr<Step> prepare_clblast(const FlopcheckRoutine& routine);

}  // namespace flopcheck::opencl
