# shellcheck shell=bash
# What these tests need from conda-forge. scripts/test sources this file.

# A newer lavapipe than the system's, to follow a real upgrade.
conda_environment lavapipe mesa-lavapipe
# Debian's layer is older than cooperative matrices.
conda_environment validation vulkan-validation-layers
