# The libraries that every build needs. One message names all that are missing.

find_package(Threads REQUIRED)
find_package(Eigen3 QUIET NO_MODULE)
find_package(fmt QUIET)
find_package(nlohmann_json 3.10 QUIET)
find_package(CLI11 2.1 QUIET)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp)
find_path(DATE_INCLUDE_DIR date/date.h)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/document.h)

# What shows that it was found, and its package in Debian and in conda-forge.
foreach(row
    "Eigen3_FOUND;libeigen3-dev;eigen"
    "fmt_FOUND;libfmt-dev;fmt"
    "nlohmann_json_FOUND;nlohmann-json3-dev;nlohmann_json"
    "CLI11_FOUND;libcli11-dev;cli11"
    "BOOST_MATH_INCLUDE_DIR;libboost-math-dev;libboost-headers"
    "UTFCPP_INCLUDE_DIR;libutfcpp-dev;utfcpp"
    "DATE_INCLUDE_DIR;libhowardhinnant-date-dev;howardhinnant_date"
    "RAPIDJSON_INCLUDE_DIR;rapidjson-dev;rapidjson")
  list(POP_FRONT row found debian conda)
  if(NOT ${found})
    string(APPEND missing_from_debian " ${debian}")
    string(APPEND missing_from_conda " ${conda}")
  endif()
endforeach()
if(missing_from_debian)
  message(FATAL_ERROR "The build needs libraries that are missing. Install them with one of these:\n"
    "  sudo apt install${missing_from_debian}\n  conda install -c conda-forge${missing_from_conda}")
endif()
