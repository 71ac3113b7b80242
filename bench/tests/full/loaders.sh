#!/usr/bin/env bash
# The Python and R examples of docs/results.md load every table, as weir itself prints it.
set -euo pipefail
page=$PWD/docs/results.md
cd "$SCRATCH"
example() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$page"; }
weir run examples/first --quick --no-plots >log 2>&1

for table in summary errors bounds costs answers; do
    weir table results/first.h5 "$table" --format csv >printed.csv
    {
        example python | sed "s/\"summary\"/\"$table\"/"
        echo 'printed = pd.read_csv("printed.csv", float_precision="round_trip")'
        echo 'assert len(table) == len(printed) > 0 and list(table.method) == list(printed.method)'
        echo 'assert table.rate.equals(printed.rate.astype(float))'
    } >load.py
    "${PYTHON:-/usr/bin/python3}" load.py >log
    {
        example r | sed "s/\"summary\"/\"$table\"/"
        echo 'printed <- read.csv("printed.csv")'
        echo 'stopifnot(nrow(table) == nrow(printed), table[["method"]] == printed[["method"]])'
    } >load.R
    Rscript load.R >log
done
