"""Every table of figures in the docs can be measured again. Nothing is measured here."""
import re

import pytest
from measure import PROJECT, Timed, digits
from tables import Table, cells_of, differences, marked_tables

ANY_TABLE = re.compile(r"^(<!-- .* -->\n\n?)?(\|.*)\n\|[-:| ]+\n((?:\|.*\n)+)", re.M)
FIGURES = re.compile(r"[-\d.,%±/() ]*\d[-\d.,%±/() ]*")


def is_of_figures(body: str) -> bool:
    cells = [cell for line in body.splitlines() for cell in cells_of(line)[1:] if cell]
    return 2 * sum(bool(FIGURES.fullmatch(cell)) for cell in cells) > len(cells)


def test_each_table_of_figures_says_whether_it_is_measured() -> None:
    unmarked = [f"{page.name}: {head}" for page in sorted(PROJECT.glob("docs/*.md"))
                for mark, head, body in ANY_TABLE.findall(page.read_text())
                if is_of_figures(body) and not mark]
    assert not unmarked, "put <!-- measured: NAME --> or <!-- not measured --> above these"


def test_each_mark_has_a_table_and_a_function() -> None:
    tables = list(marked_tables())
    assert all(callable(table.function) for table in tables)
    assert len({(table.page, table.name) for table in tables}) == sum(
        page.read_text().count("\n<!-- measured") for page in PROJECT.glob("docs/*.md"))


@pytest.mark.parametrize("written, measured, holds", [
    ("0.50 / 96%", "0.51 / 96%", True), ("0.50", "0.52", False), ("96%", "97%", False),
    ("0.5", "0.50", False), ("-0.4", "0.4", False), ("2 KB", "2 MB", False), ("", "1", False),
    ("3.7", Timed("9.9"), True)])
def test_a_wrong_cell_is_found(written: str, measured: str, holds: bool) -> None:
    table = Table(PROJECT, "", "", [["label", written]])
    assert (not differences(table, [["label", measured]])) == holds


def test_digits() -> None:
    assert [digits(x) for x in (0.0996, 8.04, 1234, -0.456)] == ["0.10", "8.0", "1200", "-0.46"]
