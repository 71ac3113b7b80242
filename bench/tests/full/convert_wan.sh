#!/bin/bash
# convert_wan.py gives both test files back from the capture's packets, wrapped as ERF again.
set -euo pipefail

captures=${WEIR_TEST_DATA:-}/captures
if [ ! -f "$captures/wan-87s.pcap.gz" ]; then
    echo "convert_wan: skipped, as WEIR_TEST_DATA has no wan-87s.pcap.gz"
    exit
fi

gzip -dc "$captures/wan-87s.pcap.gz" | python3 -c '
import struct, sys
capture = sys.stdin.buffer
capture.read(24)
while header := capture.read(16):
    seconds, nanoseconds, kept, _ = struct.unpack("<4I", header)
    time = struct.pack("<II", -(-nanoseconds * 2**32 // 10**9), seconds)
    erf, llc = struct.pack(">BBHHH", 3, 0, 80, 0, 52), bytes.fromhex("aaaa030000000800")
    sys.stdout.buffer.write(time + erf + bytes(4) + llc + capture.read(kept).ljust(52, b"\0"))
' >"$SCRATCH/whole"
head -c 8000 "$SCRATCH/whole" >"$SCRATCH/short"
gzip "$SCRATCH/whole" "$SCRATCH/short"

if python3 datasets/convert_wan.py "$SCRATCH/short.gz" "$SCRATCH/made" 2>"$SCRATCH/said"; then
    exit 1
fi
grep -q "is not the trace" "$SCRATCH/said"
python3 datasets/convert_wan.py "$SCRATCH/whole.gz" "$SCRATCH/made"
for name in wan-87s.pcap.gz wan-87s.tcp.gz; do
    zcmp "$SCRATCH/made/$name" "$captures/$name"
done
