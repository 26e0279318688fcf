#pragma once

#include <string>
#include <vector>

namespace flopcheck::cuda {

// Of one of our own images, which are not compressed: the machine code that suits this GPU best, if
// there is any, and then the PTX. Nothing for an image that is no fatbin.
std::vector<std::string> fatbin_parts(const char* image, int architecture);

}  // namespace flopcheck::cuda
