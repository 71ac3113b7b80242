#!/usr/bin/env bash
# The random walks of reuse_test.c, made long.
make -s BUILD="$WEIR_BUILD" "$WEIR_BUILD/bench/tests/reuse_test" || exit
WEIR_REUSE_STEPS=${STEPS:-30} CK_TIMEOUT_MULTIPLIER=10 exec "$WEIR_BUILD/bench/tests/reuse_test"
