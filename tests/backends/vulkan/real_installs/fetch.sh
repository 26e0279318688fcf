# shellcheck shell=bash
# What these tests need from conda-forge. scripts/test-programs sources this file.

conda_environment llama-vulkan 'llama.cpp=9222=cpu_mkl*'
