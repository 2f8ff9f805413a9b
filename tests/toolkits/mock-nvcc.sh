#!/usr/bin/env bash
# Stands in for the nvcc of release $MOCK_RELEASE, which accepts only the host compiler $MOCK_HOST.
if [[ $1 == --version ]]; then
    echo "Cuda compilation tools, release $MOCK_RELEASE, V$MOCK_RELEASE.0"
elif [[ " $* " != *" -ccbin $MOCK_HOST "* ]]; then
    echo "host_config.h:132:2: error: #error -- unsupported GNU version!" >&2
    exit 1
fi
