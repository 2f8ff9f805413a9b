#!/usr/bin/env bash
# configure.sh CASE: configures cgsolve beside a CUDA toolkit that cannot be used as it is.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
mkdir bin
ln -s "$checkout/tests/toolkits/mock-nvcc.sh" bin/nvcc
export PATH=$PWD/bin:$PATH
unset CUDACXX CUDAHOSTCXX CMAKE_PREFIX_PATH

configure() {
    cmake -S "$checkout" -B build -DCGSOLVE_PROGRAMS=OFF "$@" 2>&1 | tee log
}

# CMake breaks the lines of a warning where it likes.
said() {
    [[ $(tr -s ' \n' ' ' <log) == *"$1"* ]] || { echo "It did not say: $1" && false; }
}

compiles_no_cuda() {
    ! grep '\.cu"' build/compile_commands.json
}

case $1 in
too-old)
    export MOCK_RELEASE=11.5 MOCK_HOST=none
    configure
    said "CPU back end alone, as $PWD/bin/nvcc is CUDA 11.5, and the GPU needs 11.8 or later"
    compiles_no_cuda
    rm -r build
    configure -DCMAKE_CUDA_COMPILER="$PWD/bin/nvcc"
    said "is CUDA 11.5"
    compiles_no_cuda
    ;;
rejects-every-gcc)
    MOCK_RELEASE=11.8 MOCK_HOST=none configure
    said "CPU back end alone"
    said "unsupported GNU version"
    compiles_no_cuda
    ;;
rejects-default-gcc)
    ln -s /bin/true bin/g++-10
    MOCK_RELEASE=11.8 MOCK_HOST=$PWD/bin/g++-10 configure || true # a mock gets no further than this
    said "nvcc rejects the default compiler, so it gets $PWD/bin/g++-10"
    ;;
*)
    exit 2
    ;;
esac
