#!/bin/sh
# rank.sh COMMAND...: runs one rank, and adds its process to `processes` and its exit code to
# `codes`. The launcher sees 0, and so neither kills the others nor adds words of its own.
sh -c 'echo $$ >>processes; exec "$@"' - "$@"
echo $? >>codes
