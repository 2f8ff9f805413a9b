#!/usr/bin/env bash
# fast-math.sh NVCC [HOST_COMPILER]: a parent project's --use_fast_math changes none of our kernels.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# All kernels get the same flags. CG's in float divide, for Jacobi.
cmake -S "$checkout" -B . -G Ninja --log-level=WARNING -DCGSOLVE_PROGRAMS=OFF \
    -DCMAKE_CUDA_COMPILER="$1" ${2:+"-DCMAKE_CUDA_HOST_COMPILER=$2"} \
    -DCMAKE_CUDA_ARCHITECTURES=75-virtual -DCMAKE_CUDA_FLAGS="--use_fast_math --keep"
ninja src/kernels/CMakeFiles/cgsolve_cg_f32.dir/cuda/stamp.cu.o
grep -q 'div\.rn\.f32' stamp.ptx
! grep -E '\.(ftz|approx|full)\.|(add|sub|mul)\.f(32|64)' stamp.ptx
