#!/usr/bin/env bash
# prefix.sh BUILD: installs into an empty prefix, and uses it through CMake and pkg-config.
# MPICC is set if the build has MPI.
source "$(dirname "$0")/common.sh"

cmake --install "$1" --prefix "$PWD/elsewhere" >/dev/null
mv elsewhere prefix # nothing may depend on where it was put
programs_work prefix
test -s prefix/share/man/man1/cgsolve.1
lib=$(dirname "$(find "$PWD/prefix" -name libcgsolve.a)")

for name in libcgsolve libcgsolve_io ${MPICC:+libcgsolve_mpi}; do
    expect "[$name.so.1]" readelf -d "$lib/$name.so"
    { nm -D --defined-only "$lib/$name.so" && nm -g --defined-only "$lib/$name.a"; } >symbols
    awk 'NF == 3 && $3 !~ /^cgsolve_/ { print "exported: " $3; bad = 1 } END { exit bad }' symbols
done
readelf -d "$lib/libcgsolve.so" | awk '/NEEDED.*(hdf5|libcu|mpi)/ { print; bad = 1 } END { exit bad }'

cmake -S . -B build -DCMAKE_PREFIX_PATH="$PWD/prefix"
cmake --build build
solves build/minimal
solves build/minimal_static
expect "n = 400" build/read matrix.h5
expect "n = 400" build/read_static matrix.h5

export PKG_CONFIG_PATH=$lib/pkgconfig
pkg-config --cflags --libs cgsolve | xargs cc minimal.c -o shared
solves env LD_LIBRARY_PATH="$lib" ./shared
if [[ ${MPICC:-} ]]; then
    solves_on_ranks build/ranks
    solves_on_ranks build/ranks_static
    pkg-config --cflags --libs cgsolve_mpi | xargs "$MPICC" ranks.c -Wl,-rpath,"$lib" -o ranks
    solves_on_ranks ./ranks
fi
rm "$lib"/*.so*
pkg-config --static --cflags --libs cgsolve | xargs cc minimal.c -o static
solves ./static
pkg-config --static --cflags --libs cgsolve_io | xargs cc read.c -o read
expect "n = 400" ./read matrix.h5
