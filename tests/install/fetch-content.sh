#!/usr/bin/env bash
# Builds the solver inside a user's project, where HDF5, Check and MPI cannot be found. To be
# quick, the build has no CUDA and no optimisation.
source "$(dirname "$0")/common.sh"

cmake -S . -B build -DCHECKOUT="$checkout" -DCGSOLVE_CUDA=OFF -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_DISABLE_FIND_PACKAGE_{HDF5,MPI,PkgConfig}=ON --no-warn-unused-cli
cmake --build build
solves build/minimal
solves build/minimal_static
