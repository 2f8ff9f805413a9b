#!/usr/bin/env bash
# deb.sh BUILD: makes the .deb, unpacks it, and solves a system with what it holds.
source "$(dirname "$0")/common.sh"

command -v dpkg-shlibdeps >/dev/null || exit 77
cpack --config "$1/CPackConfig.cmake" -B "$PWD"
expect libhdf5 dpkg-deb --field cgsolve_*.deb Depends
dpkg-deb --extract cgsolve_*.deb root
programs_work root/usr

lib=$(dirname "$(find "$PWD/root" -name libcgsolve.so)")
cc minimal.c -Iroot/usr/include -L"$lib" -Wl,-rpath,"$lib" -lcgsolve -o minimal
solves ./minimal
