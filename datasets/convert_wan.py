"""Makes wan-87s.pcap.gz and wan-87s.tcp.gz from libtrace's large_legacy.gz.

    python3 datasets/convert_wan.py large_legacy.gz FOLDER
"""
import gzip
import struct
import sys
from pathlib import Path
from typing import NamedTuple

# An ERF ATM record: the time as a fraction and seconds, the rest of the ERF header, the ATM and
# LLC headers, the start of the IP packet, and padding.
RECORD = struct.Struct("<II8x12x40s12x")
PACKETS, IP_BYTES = 31_249, 8_023_844
NANOSECOND_PCAP, RAW_IP, TCP = 0xA1B23C4D, 101, 6


class Packet(NamedTuple):
    seconds: int
    nanoseconds: int
    head: bytes

    @property
    def length(self) -> int:
        return int.from_bytes(self.head[2:4], "big")


def read_packets(path: Path) -> list[Packet]:
    records = RECORD.iter_unpack(gzip.decompress(path.read_bytes()))
    return [Packet(seconds, fraction * 10**9 >> 32, head) for fraction, seconds, head in records]


def as_pcap(packets: list[Packet]) -> bytes:
    parts = [struct.pack("<IHH8xII", NANOSECOND_PCAP, 2, 4, 40, RAW_IP)]
    for packet in packets:
        kept = packet.head[:packet.length]
        parts += [struct.pack("<4I", packet.seconds, packet.nanoseconds, len(kept), packet.length),
                  kept]
    return b"".join(parts)


def as_lbl(packets: list[Packet]) -> bytes:
    """Hosts are numbered as they appear. Times after the first count from its whole second."""
    hosts: dict[bytes, int] = {}
    lines: list[str] = []
    start = 0
    for packet in packets:
        head = packet.head
        if head[9] != TCP:
            continue
        time = f"{packet.seconds - start}.{packet.nanoseconds // 1000:06}"
        start = start or packet.seconds
        source, target = (hosts.setdefault(head[at:at + 4], len(hosts) + 1) for at in (12, 16))
        ip_header = 4 * (head[0] & 15)
        source_port, target_port, offset = struct.unpack_from(">HH8xB", head, ip_header)
        data = packet.length - ip_header - 4 * (offset >> 4)
        lines.append(f"{time} {source} {target} {source_port} {target_port} {data}\n")
    return "".join(lines).encode()


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    original, folder = map(Path, sys.argv[1:])
    try:
        packets = read_packets(original)
    except (OSError, EOFError, struct.error) as error:
        sys.exit(f"{original}: cannot read it as gzipped ERF records: {error}")
    if (len(packets), sum(packet.length for packet in packets)) != (PACKETS, IP_BYTES):
        sys.exit(f"{original}: it is not the trace of {PACKETS} packets and {IP_BYTES} bytes")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "wan-87s.pcap.gz").write_bytes(gzip.compress(as_pcap(packets)))
    (folder / "wan-87s.tcp.gz").write_bytes(gzip.compress(as_lbl(packets)))


if __name__ == "__main__":
    main()
