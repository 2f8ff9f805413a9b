# shellcheck shell=bash
# Sourcing this moves to a new folder outside the checkout, which holds a user's small project.
set -euo pipefail
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp "$checkout"/tests/install/consumer/* "$checkout"/examples/{minimal,ranks}.c .

# expect TEXT COMMAND...: the command succeeds, and prints the text.
expect() {
    local text=$1 output
    shift
    if ! output=$("$@") || [[ $output != *"$text"* ]]; then
        printf '%s\nfailed, or did not print "%s":\n%s\n' "$*" "$text" "$output" >&2
        exit 1
    fi
}

solves() {
    expect "converged: x = 1 2 3 4" "$@"
}

solves_on_ranks() {
    expect "converged: u(1/2) = 1.0000" "$checkout/tests/mpi/launch.sh" 2 "$@"
}

# The programs under a prefix make a system, and solve it.
programs_work() {
    "$1/bin/cgsolve-generate" varied2d 20 matrix.h5 rhs.h5
    expect converged "$1/bin/cgsolve" matrix.h5 rhs.h5
}
