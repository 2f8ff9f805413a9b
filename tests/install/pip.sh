#!/usr/bin/env bash
# Installs the Python package from a wheel, from git's last commit and in place, and solves with
# each. This needs a package index. To be quick, the builds have no CUDA and no optimisation.
source "$(dirname "$0")/common.sh"

/usr/bin/python3 -m venv venv
export CMAKE_ARGS=-DCGSOLVE_CUDA=OFF SKBUILD_CMAKE_BUILD_TYPE=None PIP_DISABLE_PIP_VERSION_CHECK=1

installs() {
    venv/bin/pip install --quiet "$@"
    solves venv/bin/python -B solve.py
    venv/bin/pip uninstall --quiet --yes cgsolve
    echo "passed: pip install $*"
}

venv/bin/pip wheel --quiet --no-deps "$checkout"
if command -v mpicc >/dev/null; then
    expect libcgsolve_mpi.so.1 venv/bin/python -m zipfile --list cgsolve-*.whl
fi
installs cgsolve-*.whl
installs "git+file://$checkout"
installs --editable "$checkout"
