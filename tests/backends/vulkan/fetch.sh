# shellcheck shell=bash
# What these tests need from conda-forge. scripts/test sources this file.

# A newer lavapipe than the system's, to follow a real upgrade.
conda_environment lavapipe mesa-lavapipe
