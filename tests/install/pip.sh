#!/usr/bin/env bash
# Installs the Python package from a wheel, and from git's last commit, and runs the example with
# each. This needs a package index. To be quick, the builds have no CUDA and no optimisation.
source "$(dirname "$0")/common.sh"

/usr/bin/python3 -m venv --system-site-packages venv # for SciPy
export CMAKE_ARGS=-DCGSOLVE_CUDA=OFF SKBUILD_CMAKE_BUILD_TYPE=None PIP_DISABLE_PIP_VERSION_CHECK=1
cp "$checkout/examples/diffusion.py" .

venv/bin/pip wheel --quiet --no-deps "$checkout"
for source in cgsolve-*.whl "git+file://$checkout"; do
    venv/bin/pip install --quiet "$source"
    expect "converged, peak 751.34" venv/bin/python diffusion.py
    venv/bin/pip uninstall --quiet --yes cgsolve
done
