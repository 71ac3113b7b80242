#!/usr/bin/env bash
# Runs are killed at random moments, or fill their disk, until they finish. Each must end with the
# result of an undisturbed run, and the earlier result must open until it is replaced.
set -euo pipefail
runs=${RUNS:-50}
cd "$SCRATCH"
cat > sweep.yaml <<'YAML'
kind: shedding
trials: 48
source: {generate: {tuples: 2e5, values: lognormal}}
window: {tuples: 1000}
query: sum
methods: [raw, law_zaniolo, adaptive]
sweep: {rate: {from: 0.01, to: 0.5, steps: 8}, seed: {from: 1, to: 60, steps: 60}}
answers: none
YAML
sweep() { weir run sweep.yaml -j 1 --no-plots "$@"; }
sweep -o earlier.h5 trials=1 >log 2>&1
started=$(date +%s%N)
sweep -o undisturbed.h5 >log 2>&1
span_ms=$((($(date +%s%N) - started) / 1000000))

is_earlier_or_final() { cmp -s "$1" earlier.h5 || weir diff "$1" undisturbed.h5; }

RANDOM=1
kills=0
: >log
for _ in $(seq "$runs"); do
    cp earlier.h5 out.h5
    while true; do
        delay=$((RANDOM % (span_ms > 2000 ? span_ms : 2000) + 1))
        status=0
        timeout --foreground -s KILL "${delay}e-3" weir run sweep.yaml -j 1 --no-plots -o out.h5 >>log 2>&1 || status=$?
        is_earlier_or_final out.h5
        [ "$status" != 0 ] || break
        [ "$status" = 137 ] || [ "$status" = 124 ]
        kills=$((kills + 1))
    done
    weir diff out.h5 undisturbed.h5
    [ -z "$(find . -name '*.parts' -o -name '*.draft-*')" ]
done
resumed=$(grep -c resuming log)
echo "$runs runs survived $kills kills, and resumed $resumed times"

fill_disks() {
    local kilobytes needed
    needed=$(du -k undisturbed.h5 | cut -f1)
    mkdir disk
    RANDOM=2
    : >log
    for _ in $(seq "$runs"); do
        kilobytes=$(($(du -k earlier.h5 | cut -f1) + 8))
        mount -t tmpfs -o "size=${kilobytes}k" none disk
        cp earlier.h5 disk/out.h5
        until sweep -o disk/out.h5 >>log 2>&1; do
            tail -n 1 log | grep -q 'No space left'
            cmp disk/out.h5 earlier.h5
            kilobytes=$((kilobytes + needed * (RANDOM % 150 + 1) / 100))
            mount -o "remount,size=${kilobytes}k" disk
        done
        weir diff disk/out.h5 undisturbed.h5
        umount disk
    done
    echo "$runs runs survived $(grep -c 'No space left' log) full disks"
}
export runs
export -f sweep fill_disks
unshare --map-root-user --mount bash -euo pipefail -c fill_disks
