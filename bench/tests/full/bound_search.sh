#!/bin/sh
# The search for a window that breaks a guarantee, at full length: 3000 windows for each bound.
set -eu
make --no-print-directory BUILD="$WEIR_BUILD" "$WEIR_BUILD/core/tests/bound_search_test"
WEIR_CLIMBS=60 "$WEIR_BUILD/core/tests/bound_search_test"
