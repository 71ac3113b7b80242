#!/bin/bash
# `make data`, against archives made here.
set -euo pipefail

trace=$SCRATCH/downloads/lbl-pkt-5.tcp
fetch() {
    make --no-print-directory data LBL_URL="file://$SCRATCH/$1" DOWNLOADS="$SCRATCH/downloads"
}
refuses() {
    if fetch "$1" 2>"$SCRATCH/said"; then
        echo "make data accepted $1" >&2
        exit 1
    fi
    grep -q "$2" "$SCRATCH/said"
    [ -z "$(ls -A "$SCRATCH/downloads")" ]
}
pack() {
    tar -C "$SCRATCH/$2" -cf - "$3" | compress -f >"$SCRATCH/$1"
}

mkdir "$SCRATCH/lbl" "$SCRATCH/other"
awk 'BEGIN {
    print "759794400.000100 1 2 23 1025 1"
    for (i = 1; i < 40000; i++) printf "%.6f %d 2 %d 80 %d\n", i / 100, i % 9, i * 7 % 2048, i % 513
}' >"$SCRATCH/lbl/lbl-pkt-5.tcp"
echo "0.5 1 2 53 53" | tee "$SCRATCH/lbl/lbl-pkt-5.udp" >"$SCRATCH/other/lbl-pkt-5.tcp"
pack nested.tar.Z . lbl
pack flat.tar.Z lbl lbl-pkt-5.tcp
pack without.tar.Z lbl lbl-pkt-5.udp
pack narrow.tar.Z . other
head -c 50000 "$SCRATCH/flat.tar.Z" >"$SCRATCH/cut.tar.Z"
echo "<html>Moved</html>" >"$SCRATCH/page.tar.Z"

refuses absent.tar.Z "the download failed"
refuses page.tar.Z "not a whole compressed file"
refuses cut.tar.Z "not a whole"
refuses without.tar.Z "holds no lbl-pkt-5.tcp"
refuses narrow.tar.Z "six columns"
for archive in nested.tar.Z flat.tar.Z; do
    rm -f "$trace"
    fetch $archive | grep -q "40000 packets"
    cmp "$trace" "$SCRATCH/lbl/lbl-pkt-5.tcp"
done
fetch absent.tar.Z >/dev/null # it is not fetched twice

# One override points each config at the trace, and no output then speaks of a stand-in.
for name in sum table-1 kmeans quantiles table-4; do
    weir run "law-zaniolo/$name" --quick "source.file=$trace" -o "$SCRATCH/$name.h5" \
        --plots "$SCRATCH/plots/$name" >"$SCRATCH/said" 2>&1
    grep -q "40000 rows read" "$SCRATCH/said"
done
if grep -rl "stand-in" "$SCRATCH/plots"; then
    exit 1
fi
