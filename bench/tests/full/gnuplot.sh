#!/bin/bash
# The installed gnuplot and one of the other major version draw the same, whole figures. The other
# comes from conda-forge, unless WEIR_OTHER_GNUPLOT names the folder that holds its program.
set -euo pipefail
configs=$(realpath "$(dirname "$0")/../../../configs")
cd "$SCRATCH"

major() {
    "$1" --version | cut -d' ' -f2 | cut -d. -f1
}

other=${WEIR_OTHER_GNUPLOT:-}
if [ -z "$other" ] && command -v micromamba > /dev/null; then
    [ "$(major gnuplot)" = 5 ] && wanted='gnuplot>=6' || wanted='gnuplot=5.4'
    micromamba create --yes --quiet --prefix "$SCRATCH/other" --override-channels \
        --channel conda-forge "$wanted" > /dev/null
    other=$SCRATCH/other/bin
fi
mkdir installed.bin
ln -s "$(command -v gnuplot)" installed.bin/
versions=(installed)
if [ -n "$other" ]; then
    [ "$(major "$other/gnuplot")" != "$(major gnuplot)" ]
    mkdir other.bin
    ln -s "$other/gnuplot" other.bin/
    versions+=(other)
else
    echo "gnuplot: skipped the second version: install micromamba, or set WEIR_OTHER_GNUPLOT" >&2
fi

# Between them these have every type of figure, and signs that are followed by digits.
note='port <1024, a]]>b, 5%, "7", #1; &2'
results=(examples/first law-zaniolo/figure-1 studies/coverage tirthapura-woodruff/error-quantiles)
for name in "${results[@]}"; do
    weir run "$configs/$name.yaml" --quick --no-plots -o "${name#*/}.h5" "note='$note'" > run.log 2>&1
    for version in "${versions[@]}"; do
        PATH=$SCRATCH/$version.bin:$PATH weir plot "${name#*/}.h5" -o "$version/${name#*/}" 2> plot.log ||
            { cat plot.log >&2 && exit 1; }
    done
done

"$WEIR_PYTHON" - "$note" "${versions[@]}" <<'PYTHON'
import re
import struct
import subprocess
import sys
import xml.etree.ElementTree as xml
import zlib
from pathlib import Path


def png_size(path):
    """Unpacks the whole image, which fails if any of it is missing."""
    data, packed, at = path.read_bytes(), b"", 8
    while at < len(data):
        length, kind = struct.unpack(">I4s", data[at:at + 8])
        packed += data[at + 8:at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12
    zlib.decompress(packed)
    return struct.unpack(">II", data[16:24])


def describe(script, note):
    pdf = xml.fromstring(subprocess.check_output(
        ["pdftohtml", "-xml", "-i", "-stdout", "-zoom", "3", script.with_suffix(".pdf")]))
    words = " ".join("".join(text.itertext()) for text in pdf.iter("text"))
    assert note in re.sub(r"\s+", " ", words), f"{script}: the PDF lacks the note"
    svg = xml.parse(script.with_suffix(".svg")).getroot()
    assert note in "".join(svg.itertext()), f"{script}: the SVG lacks the note"
    return (pdf[0].get("width"), pdf[0].get("height"), sorted(words.replace(" ", "")),
            {font.get("size") for font in pdf.iter("fontspec")},
            png_size(script.with_suffix(".png")))


note, *versions = sys.argv[1:]
scripts = [path.relative_to(versions[0]) for path in Path(versions[0]).glob("*/*.gp")]
assert len(scripts) >= 12
for script in scripts:
    first, *others = (describe(version / script, note) for version in versions)
    assert all(other == first for other in others), f"{script} differs between the versions"
PYTHON
