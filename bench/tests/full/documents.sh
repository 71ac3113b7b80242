#!/bin/bash
# Awkward labels come out as that text from LaTeX, from a figure's PDF, and in a browser; and the
# report opens with a figure, on a wide screen and a narrow one.
set -euo pipefail
cd "$SCRATCH"

cat > awkward.yaml <<'YAML'
kind: shedding
title: "</title><script>document.title = 'ran'</script>"
note: "100% of a_b & c <ε>"
trials: 5
source: {generate: {tuples: 2e4, values: {type: gamma, shape: 2, scale: 50}}}
window: {tuples: 500}
query: sum
methods:
  - {type: raw, label: "=x\"y'z`ls`"}
  - {type: adaptive, label: "[a_b^c&d%e$f\\g<h--i#{j}~|\né"}
sweep: {rate: [0.1, 0.4]}
tables:
  errors: {rows: method, columns: rate, y: [mre, bias], title: "$5 & 10%"}
  trust: {rows: [method, rate], y: coverage}
YAML
weir run awkward.yaml > run.log 2>&1
weir report results/awkward.h5 -o . 2> report.log

expect() {
    local file=$1 wanted
    shift
    for wanted; do
        grep -qF -- "$wanted" "$file" || { echo "$file lacks: $wanted" >&2 && exit 1; }
    done
}
first="=x\"y'z\`ls\`"
second="[a_b^c&d%e\$f\\g<h--i#{j}~|"

pdftotext plots/awkward/error.pdf figure.txt
expect figure.txt "$first" "$second" é "100% of a_b & c <ε>"

# Only T1 fonts give back as text all that they print; in OT1 an underscore is a rule.
for encoding in OT1 T1; do
    printf '%s\n' '\documentclass{article}' "\\usepackage[$encoding]{fontenc}" \
        '\usepackage{booktabs}' '\usepackage[landscape, margin=1cm]{geometry}' '\begin{document}' \
        '\input{plots/awkward/errors.tex}\newpage\input{plots/awkward/trust.tex}' \
        '\end{document}' > paper.tex
    pdflatex -halt-on-error -interaction=batchmode paper.tex > /dev/null 2>&1 ||
        { tail -20 paper.log >&2 && exit 1; }
done
pdftotext -layout paper.pdf paper.txt
expect paper.txt "$second" "\$5 & 10%" approximate

browser=(chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --user-data-dir="$SCRATCH/profile")
[ "$(id -u)" != 0 ] || browser+=(--no-sandbox)
"${browser[@]}" --dump-dom "file://$SCRATCH/index.html" > page.html 2> browser.log
expect page.html "<title>weir report</title>" "&lt;/title&gt;&lt;script&gt;" "<td>$first</td>"

# An image that the browser cannot decode has no width. The copy drops the ban on scripts.
grep -v Content-Security-Policy index.html > probe.html
cat >> probe.html <<'HTML'
<script>
onload = () => {
    const images = [...document.images];
    const whole = images.length > 3 && images.every(image => image.naturalWidth > 200);
    document.title += whole ? ", all drawn" : ", broken";
};
</script>
HTML
"${browser[@]}" --dump-dom "file://$SCRATCH/probe.html" > probed.html 2> browser.log
expect probed.html "<title>weir report, all drawn</title>"

# A frame gives the page its width, as a headless window cannot be narrower than 500 pixels.
cat >> probe.html <<'HTML'
<script>
addEventListener("load", () => {
    const page = document.documentElement, first = document.images[0].getBoundingClientRect();
    const shown = first.top >= 0 && first.bottom <= innerHeight && first.width >= 300;
    document.querySelectorAll("details").forEach(fold => fold.open = true);
    const fits = page.scrollWidth <= page.clientWidth;
    parent.postMessage(`${innerWidth}: ${shown ? "figure" : "none"}, ${fits ? "fits" : "scrolls"};`, "*");
});
</script>
HTML
cat > frames.html <<'HTML'
<script>onmessage = message => document.querySelector("p").append(message.data);</script>
<p></p>
<iframe src="probe.html" width="1280" height="720"></iframe>
<iframe src="probe.html" width="400" height="700"></iframe>
HTML
"${browser[@]}" --virtual-time-budget=5000 --dump-dom "file://$SCRATCH/frames.html" > framed.html 2> browser.log
expect framed.html "1280: figure, fits" "400: figure, fits"
