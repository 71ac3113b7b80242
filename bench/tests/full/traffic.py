"""The two ends of traffic.sh: a capture that is sampled here, and the scoring of weir's answers.

traffic.py make            writes sampled.pcap, and the unsampled totals to truth.csv
traffic.py score FILE...   prints how the answers in each file fare, and fails if they fall short
traffic.py show FILE       prints one window of three ports, in kilobytes
"""
import struct
import sys

import numpy as np
import pandas as pd

START, WINDOW, WINDOWS, ONE_IN = 1700000100, 300, 48, 100

# A service's port, its protocol, its flows in a window, and their mean packets.
SERVICES = [(443, 6, 900, 60), (80, 6, 400, 30), (53, 17, 3000, 1), (993, 6, 100, 15),
            (22, 6, 20, 40), (25, 6, 30, 10), (123, 17, 150, 1), (1194, 17, 10, 30)]


def make_packets(random: np.random.Generator) -> pd.DataFrame:
    """Servers' packets to clients, in flows of skewed size under a load that swings."""
    parts = []
    for port, protocol, flows, mean_packets in SERVICES:
        starts = random.uniform(0, WINDOW * WINDOWS, flows * WINDOWS)
        load = 0.75 + 0.25 * np.sin(starts / 2000 + port)
        starts = starts[random.random(len(starts)) < load]
        sizes = 1 + random.poisson((mean_packets - 1) * random.lognormal(-0.5, 1, len(starts)))
        flow = np.repeat(np.arange(len(starts)), sizes)
        lasts = np.minimum(sizes * 0.1, 30)[flow]
        full = (random.random(len(flow)) < 0.6) & (mean_packets > 1)
        parts.append(pd.DataFrame({
            "time": starts[flow] + lasts * random.random(len(flow)),
            "port": port, "protocol": protocol, "flow": flow,
            "bytes": np.where(full, 1500, random.integers(60, 300, len(flow)))}))
    packets = pd.concat(parts)
    return packets[packets.time < WINDOW * WINDOWS]


def frame(port: int, protocol: int, flow: int, size: int) -> bytes:
    client, client_port = 0xC6336400 + flow % 250, 32768 + flow // 250
    ip = struct.pack("!BBHHHBBHII", 0x45, 0, size, 0, 0, 64, protocol, 0, 0xC0000201, client)
    if protocol == 6:
        transport = struct.pack("!HHIIBBHHH", port, client_port, 1, 1, 0x50, 0x10, 1000, 0, 0)
    else:
        transport = struct.pack("!HHHH", port, client_port, size - 20, 0)
    return bytes(12) + b"\x08\x00" + (ip + transport).ljust(size, b"\0")


def make() -> None:
    random = np.random.default_rng(1)
    packets = make_packets(random)
    start = (START + packets.time // WINDOW * WINDOW).astype(int).rename("start")
    packets.groupby([start, "port"]).bytes.sum().to_csv("truth.csv")
    sample = packets[random.random(len(packets)) < 1 / ONE_IN].sort_values("time")
    with open("sampled.pcap", "wb") as capture:
        capture.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1))
        for row in sample.itertuples():
            data = frame(row.port, row.protocol, row.flow, row.bytes)
            seconds, micros = divmod(int(row.time * 1e6), 10**6)
            capture.write(struct.pack("<IIII", START + seconds, micros, len(data), len(data)))
            capture.write(data)
    print(f"{len(packets)} packets, of which {len(sample)} were sampled")


def beside_truth(answers: pd.DataFrame) -> pd.DataFrame:
    """A port that has no line in some window counts as answered with 0 and [0, 0]."""
    named = answers.rename(columns={"output": "port"})
    return pd.read_csv("truth.csv").merge(named, how="outer", on=["start", "port"]).fillna(0)


def show(path: str) -> None:
    both = beside_truth(pd.read_csv(path))
    window = both[both.start == START + WINDOW * WINDOWS // 2].set_index("port")
    for port in (443, 993, 22):
        size = (window.loc[port] / 1000).map("{:,.0f}".format)
        print(f"port {port}: {window.sampled[port]:.0f} sampled; "
              f"raw {size.raw} ({size.raw_low} to {size.raw_high}); "
              f"estimate {size.estimate} ({size.low} to {size.high}); truth {size.bytes}")


def score(path: str) -> None:
    answers = pd.read_csv(path)
    both = beside_truth(answers)
    ratio = (both.estimate - both.bytes).abs().sum() / (both.raw - both.bytes).abs().sum()
    coverage = both.bytes.between(both.low, both.high).mean()
    raw_coverage = both.bytes.between(both.raw_low, both.raw_high).mean()
    print(f"{path}: error over raw's {ratio:.2f}, coverage {coverage:.1%}, "
          f"raw's coverage {raw_coverage:.1%}")
    least = 0.95 - 3 * (0.95 * 0.05 / len(both)) ** 0.5
    if len(both) != WINDOWS * len(SERVICES) or answers.late.any() or coverage < least or ratio > 1:
        sys.exit(f"{path}: these answers fall short")


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make()
    for name in sys.argv[2:]:
        (show if sys.argv[1] == "show" else score)(name)
