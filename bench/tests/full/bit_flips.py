"""Flips single bits of a result, and gives each copy to `diff` and, in turn, one other command.

Most of a result is padding, or cells under a checksum. So the bits are drawn from bytes that are
neither zero nor cells, which is where HDF5 keeps its own structures, but for one in ten.
"""
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import h5py

CONFIG = """
kind: shedding
trials: 3
source: {generate: {tuples: 3000, values: lognormal}}
window: {tuples: 10}
query: sum
methods: [raw, running_mean]
sweep: {rate: [0.2, 0.5]}
figures: {error: {x: rate, y: mre, series: method}}
"""
COMMANDS = [
    "table bad.h5 answers",
    "verify bad.h5",
    "compare bad.h5 --metric mae --baseline method=raw",
    "run sweep.yaml trials=4 -o bad.h5 --no-plots",
    "plan sweep.yaml -o bad.h5",
    "table bad.h5 headline",
    "merge bad.h5 -o merged.h5",
]
DRAWING = ["plot bad.h5 -o figures", "report bad.h5 -o report"]


def weir(command):
    return subprocess.run(["weir", *command.split()], capture_output=True, timeout=60).returncode


def structure_places(path):
    cells = set()
    with h5py.File(path) as file:
        for column in (column.id for table in file.values() for column in table.values()):
            for index in range(column.get_num_chunks() if column.shape[0] else 0):
                chunk = column.get_chunk_info(index)
                cells.update(range(chunk.byte_offset, chunk.byte_offset + chunk.size))
    return [place for place, byte in enumerate(path.read_bytes()) if byte and place not in cells]


def main(flips):
    Path("sweep.yaml").write_text(CONFIG)
    assert weir("run sweep.yaml -o good.h5 --no-plots") == 0
    good = Path("good.h5").read_bytes()
    places = structure_places(Path("good.h5"))
    draws = random.Random(1)
    verdicts = Counter()
    for flip in range(flips):
        place = draws.choice(places) if flip % 10 else draws.randrange(len(good))
        bad = bytearray(good)
        bad[place] ^= 1 << draws.randrange(8)
        Path("bad.h5").unlink(missing_ok=True)
        Path("bad.h5").write_bytes(bad)
        other = DRAWING[flip // 25 % 2] if flip % 25 == 0 else COMMANDS[flip % len(COMMANDS)]
        verdict, status = weir("diff good.h5 bad.h5"), weir(other)
        assert {verdict, status} <= {0, 1, 2}, f"byte {place}, {other}: {verdict}, {status}"
        if other.startswith("run") and status == 0:
            assert weir("verify bad.h5") == 0, f"byte {place} passed into a grown result"
        shutil.rmtree("bad.h5.previous", ignore_errors=True)
        verdicts[verdict] += 1
    print(f"{flips} flips: {verdicts[2]} were called damage, {verdicts[1]} a difference,"
          f" and {verdicts[0]} changed no number")
    assert verdicts[2] > flips / 10


if __name__ == "__main__":
    main(int(sys.argv[1]))
