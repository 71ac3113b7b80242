"""DuckDB's exact answers to 20 correlated queries, on one thread, for correlated.py.

    peer_duckdb.py f0|f2 ROWS

The table is in memory before the clock starts, as 32-bit columns drawn like correlated.c's uniform
stream. It prints the CPU seconds with default settings; the seconds when DuckDB may group in a
plain array, which needs keys that are small integers; and the 20 answers.
"""
import importlib
import sys
import time

KEYS = 500_000
VALUES = 1_000_000
BINS = 20
BIN = VALUES // BINS

# Each reads the rows once. For F2, one packed group key is faster than the pair, and a window is
# faster than a conditional sum for each threshold.
PLANS = {
    "f0": f"""
        SELECT sum(count(*)) OVER (ORDER BY bin)
        FROM (SELECT min(value) // {BIN} AS bin FROM stream GROUP BY key)
        GROUP BY bin ORDER BY bin""",
    "f2": f"""
        WITH cells AS (
            SELECT key * {BINS} + value // {BIN} AS cell, count(*) AS added FROM stream GROUP BY 1
        ), running AS (
            SELECT cell % {BINS} AS bin, added,
                   sum(added) OVER (PARTITION BY cell // {BINS} ORDER BY cell)::BIGINT AS frequency
            FROM cells
        )
        SELECT sum(sum(added * (2 * frequency - added))) OVER (ORDER BY bin)
        FROM running GROUP BY bin ORDER BY bin""",
}


def main() -> None:
    plan, rows = PLANS[sys.argv[1]], int(sys.argv[2])
    database = importlib.import_module("duckdb").connect(config={"threads": 1})
    database.execute(f"""
        CREATE TABLE stream AS
        SELECT (hash(i) % {KEYS})::INTEGER AS key, (hash(i + {rows}) % {VALUES})::INTEGER AS value
        FROM range({rows}) AS numbers(i)""")
    for setting in ("RESET perfect_ht_threshold", "SET perfect_ht_threshold = 24"):
        database.execute(setting)
        start = time.process_time()
        answers = [float(row[0]) for row in database.execute(plan).fetchall()]
        print(time.process_time() - start, end=" ")
    # F0 has no row for a bin in which no key starts.
    print(*answers, *answers[-1:] * (BINS - len(answers)))


if __name__ == "__main__":
    main()
