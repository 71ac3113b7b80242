#!/usr/bin/env bash
# One flipped bit of a result never crashes or hangs a command.
set -euo pipefail
script=$PWD/bench/tests/full/bit_flips.py
cd "$SCRATCH"
exec "$WEIR_PYTHON" "$script" "${FLIPS:-1000}"
