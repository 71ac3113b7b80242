"""Measures the tables of the docs again, and prints them, checks them or writes them in.

In docs/PAGE.md, the line `<!-- measured: NAME -->` stands above a table. The function NAME of
PAGE.py in this folder yields that table's rows; measure.py has its tools.
"""
import argparse
import importlib
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from measure import PROJECT, Rows, Skipped, Timed

MARKED = re.compile(r"^<!-- measured: (\w+) -->\n\n?(\|.*\n\|.*\n)((?:\|.*\n)+)", re.M)
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)")


@dataclass
class Table:
    page: Path
    name: str
    head: str
    rows: list[list[str]]

    @property
    def function(self) -> Callable[[], Rows]:
        return getattr(importlib.import_module(self.page.stem.replace("-", "_")), self.name)


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]


def as_text(rows: list[list[str]]) -> str:
    return "".join("|" + "".join(f" {cell} |" if cell else " |" for cell in row) + "\n"
                   for row in rows)


def marked_tables(pages: str = "*") -> Iterator[Table]:
    for page in sorted(PROJECT.glob(f"docs/{pages}.md")):
        for name, head, body in MARKED.findall(page.read_text()):
            yield Table(page, name, head, [cells_of(line) for line in body.splitlines()])


def measured_rows(table: Table) -> list[list[str]]:
    found = [list(row) for row in table.function()]
    if len(found) != len(table.rows):
        raise ValueError(f"{table.name} yields {len(found)} rows for the page's {len(table.rows)}")
    return [[kept if cell is None else cell
             for kept, cell in zip(old, [None] * (len(old) - len(new)) + new, strict=True)]
            for old, new in zip(table.rows, found)]


def agrees(written: str, measured: str) -> bool:
    """A decimal's last digit may be one off, as another libm can tip its rounding."""
    def is_close(one: Decimal, other: Decimal) -> bool:
        place = int(other.as_tuple().exponent)
        slack = Decimal(10) ** place if place else Decimal(0)
        return one.same_quantum(other) and abs(one - other) <= slack

    ours, theirs = NUMBER.split(written), NUMBER.split(measured)
    return ours[::2] == theirs[::2] and all(
        is_close(Decimal(one), Decimal(other)) for one, other in zip(ours[1::2], theirs[1::2]))


def differences(table: Table, rows: list[list[str]]) -> list[str]:
    return [f"row {number}, column {column}: the page has {written}, but it is {measured}"
            for number, (old, new) in enumerate(zip(table.rows, rows), 1)
            for column, (written, measured) in enumerate(zip(old, new), 1)
            if not isinstance(measured, Timed) and not agrees(written, measured)]


def write_in(table: Table, rows: list[list[str]]) -> None:
    text = table.page.read_text()
    found = next(match for match in MARKED.finditer(text) if match[1] == table.name)
    table.page.write_text(text[:found.start(3)] + as_text(rows) + text[found.end(3):])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["print", "check", "write"])
    parser.add_argument("--page", default="*")
    parser.add_argument("--table")
    options = parser.parse_args()
    tables = [table for table in marked_tables(options.page) if options.table in (None, table.name)]
    if not tables:
        parser.error("no measured table has that page and name")

    faults = 0
    for table in tables:
        title = f"docs/{table.page.name}, {table.name}"
        try:
            if options.action == "check" and hasattr(table.function, "is_timed"):
                raise Skipped("it depends on the machine")
            rows = measured_rows(table)
        except Skipped as reason:
            print(f"{title}: skipped, as {reason}")
            continue
        if options.action == "check":
            found = differences(table, rows)
            print(f"{title}: {'differs' if found else 'holds'}", *found, sep="\n    ")
            faults += len(found)
        else:
            print(f"{title}\n\n{table.head}{as_text(rows)}")
        if options.action == "write":
            write_in(table, rows)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
