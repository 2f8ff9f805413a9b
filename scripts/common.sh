# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
JOBS=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CMAKE_BUILD_PARALLEL_LEVEL=$JOBS CTEST_PARALLEL_LEVEL=$JOBS

# shellcheck disable=SC2034
BUILD_PACKAGES=(build-essential cmake ninja-build pkg-config libhdf5-dev libjansson-dev zlib1g-dev
    libarchive-dev libmatio-dev liblzf-dev hdf5-plugin-lzf)
# shellcheck disable=SC2034
MPI_PACKAGES=(libopenmpi-dev openmpi-bin libpetsc-real-dev libpetsc3.18-dev-examples)

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here, so going on without installing: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        if ! dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    as_root apt-get update -qq || echo "Going on with the package lists as they are." >&2
    # As a pattern, a package that this release lacks (the lzf plugin on older ones) is no error.
    mapfile -t missing < <(printf '?exact-name(%s)\n' "${missing[@]}")
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 \
        install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# run_tests BUILD [ctest's options]: a test that hangs fails too.
run_tests() {
    ctest --test-dir "$1" --output-on-failure --no-tests=error --timeout 1200 "${@:2}"
}

# Makes the virtual environment FOLDER if it is absent, and installs the named packages in it.
python_environment() {
    local folder=$1
    shift
    [[ -x $folder/bin/pip ]] || /usr/bin/python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
}
