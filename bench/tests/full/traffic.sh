#!/usr/bin/env bash
# The commands of docs/traffic.md, on a capture that is sampled here, against its unsampled totals.
set -euo pipefail
page=$PWD/docs/traffic.md
helper=$PWD/bench/tests/full/traffic.py
cd "$SCRATCH"

"$WEIR_PYTHON" "$helper" make
sed -n "/^\`\`\`bash\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$page" >page.sh
bash -euo pipefail page.sh >log 2>&1 || { cat log && exit 1; }
if grep 'weir: warning' log; then exit 1; fi
"$WEIR_PYTHON" "$helper" score from-packets.csv from-flows.csv guaranteed.csv
"$WEIR_PYTHON" "$helper" show from-packets.csv
