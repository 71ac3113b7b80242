#!/usr/bin/env bash
# Adds the estimator of docs/architecture.md to a copy of the tree, exactly as that page says.
set -euo pipefail
unset MAKEFLAGS
cp -a Makefile .ci bench core configs docs "$SCRATCH"
cp -a "$WEIR_BUILD" "$SCRATCH/build"
cd "$SCRATCH"
example() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" docs/architecture.md; }

example c >core/methods/smoothed.c
example sh >steps.sh
sh -e steps.sh >log 2>&1
grep -q smoothed docs/reference.md
[ "$(build/weir table results/first.h5 summary --where method=smoothed --where metric=mre --format csv | wc -l)" -gt 8 ]
make -s test-method >log
