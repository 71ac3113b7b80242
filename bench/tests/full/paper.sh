#!/bin/bash
# A two-column paper takes figures and a table as weir writes them, and every shipped table fits an
# article. To look at the pages, run this with SCRATCH set to a folder of your own.
set -euo pipefail
configs=$(realpath "$(dirname "$0")/../../../configs")
cd "$SCRATCH"

fail() {
    echo "$*" >&2
    exit 1
}

compile() {
    for _ in 1 2; do
        pdflatex -halt-on-error -interaction=batchmode "$1.tex" > /dev/null 2>&1 ||
            fail "$(tail -20 "$1.log")"
    done
    ! grep -A2 -E 'Overfull|Float too large' "$1.log" || fail "$1.tex overflows"
}

# A year of sales that are lower at weekends and higher in summer.
"$WEIR_PYTHON" - > sales.csv <<'PYTHON'
import numpy as np
draw = np.random.default_rng(1)
print("time,amount")
for day in range(366):
    level = (1.3 + 0.4 * np.sin(day / 58 - 1.5)) * (0.8 if day % 7 in (4, 5) else 1)
    for minute in np.sort(draw.integers(1440, size=200)):
        time = np.datetime64("2013-01-01T00:00") + np.timedelta64(day * 1440 + minute, "m")
        print(f"{time},{level * draw.gamma(2, 50):.2f}")
PYTHON
cat > sales.yaml <<'YAML'
kind: shedding
trials: 20
source: {file: sales.csv, value: amount}
window: {time: 1d}
query: sum
methods: [raw, {type: law_zaniolo, label: LZ}, adaptive]
costs: false
sweep:
  rate: [0.02, 0.05, 0.1, 0.3]
  case: {sum: {}, mean: {query: avg}, count: {query: count}, median: {query: {type: quantile, q: 0.5}}}
YAML
weir run sales.yaml --no-plots -o daily.h5 > run.log 2>&1
weir run sales.yaml --no-plots -o weekly.h5 window.time=7d >> run.log 2>&1

# The widths are those of the text and of a column, which the paper below sets.
cat > figures.yaml <<'YAML'
style: {bare: true, font_size: 8, names: {raw: Raw, adaptive: Adaptive}, order: [adaptive, LZ]}
figures:
  strip: {x: rate, y: mre, series: [method, run], facet: case, logx: true, logy: true,
          columns: 4, letters: true, width: 7in, height: 1.9in, title: Error of four queries,
          names: {case: {sum: SUM, mean: AVG, count: COUNT, median: Median}}}
  spring: {from: answers, x: start, y: estimate, series: method, reference: exact, width: 3.35in,
           where: {run: daily, case: sum, rate: 0.05, method: [raw, adaptive]}, height: 1.8in,
           xrange: [2013-03-01, 2013-05-31], ylabel: sales per day, title: Sales in spring}
tables:
  errors: {rows: [run, method], columns: rate, y: mre, percent: true, best: true, digits: 2,
           where: {case: sum, rate: [0.02, 0.1, 0.3]}, width: 3.35in,
           title: "F₂ at 10⁶ tuples, φ = 0.5, χ², √n, η ≠ 1"}
YAML
weir plot daily.h5 weekly.h5 --figures figures.yaml -o figures 2> plot.log || fail "$(cat plot.log)"

cat > paper.tex <<'TEX'
\documentclass[twocolumn]{article}
\usepackage[textwidth=7in, columnsep=0.3in, textheight=9in]{geometry}
\usepackage{booktabs, graphicx}
\newcommand\words{Some words fill the columns of this page, so that the figures have text round
them and one can see how well they go with it. }
\newcommand\filler{\words\words\words\words\words\words\words\words\par}
\begin{document}
\begin{figure*}[t]
\includegraphics{figures/strip}
\caption[Strip]{\input{figures/strip.caption.tex}}
\end{figure*}
\newcount\n \loop \filler \advance\n by 1 \ifnum\n<7 \repeat
\begin{figure}[h]
\includegraphics{figures/spring}
\caption[Spring]{\input{figures/spring.caption.tex}}
\end{figure}
\filler
\begin{table}[h]
\input{figures/errors.tex}
\caption{Errors.}
\end{table}
\filler
\end{document}
TEX
compile paper
pdftotext paper.pdf paper.txt
for wanted in "(a) SUM" "(d) Median" "Adaptive, weekly" "date (2013)" "Apr" "Error of four queries"; do
    grep -qF "$wanted" paper.txt || fail "the paper lacks: $wanted"
done
pdffonts paper.pdf | awk 'NR > 2 && $(NF - 4) != "yes" {exit 1}' || fail "a font is not embedded"

"$WEIR_PYTHON" - <<'PYTHON'
import subprocess
import xml.etree.ElementTree as xml

ZOOM = 3
pages = xml.fromstring(subprocess.check_output(
    ["pdftohtml", "-xml", "-i", "-stdout", "-zoom", str(ZOOM), "paper.pdf"]))
fonts = {font.get("id"): font for font in pages.iter("fontspec")}
texts = [("".join(text.itertext()), text) for text in pages.iter("text")]

for label in ["(a) SUM", "sampling rate", "date (2013)"]:
    font = next(fonts[text.get("font")] for words, text in texts if words == label)
    assert "DejaVu" in font.get("family") and int(font.get("size")) == 8 * ZOOM, font.attrib
titles = [text.get("top") for words, text in texts if words[:3] in ("(a)", "(b)", "(c)", "(d)")]
assert len(titles) == 4 and len(set(titles)) == 1, "the panels are not in one row"
assert sum(words == "Adaptive, weekly" for words, _ in texts) == 1, "one legend serves the strip"
assert any("CMBX" in fonts[text.get("font")].get("family") and words[0].isdigit()
           for words, text in texts), "no value is bold"
PYTHON

# The tables of the shipped configs, at the reduced size of `make figures`.
printf '%s\n' '\documentclass{article}\usepackage{booktabs}\begin{document}' > tables.tex
for config in "$configs"/*/*.yaml; do
    if grep -q '^# needs ' "$config" || ! grep -q '^tables:' "$config"; then continue; fi
    name=$(basename "$(dirname "$config")")-$(basename "$config" .yaml)
    weir run "$config" --quick 'figures={}' -o "$name.h5" --plots "$name" >> run.log 2>&1
    printf '\\input{%s}\\bigskip\n' "$name"/*.tex >> tables.tex
done
printf '%s\n' '\end{document}' >> tables.tex
compile tables
