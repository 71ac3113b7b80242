"""What each release offered still holds: its keys, flags, columns, configs, samples and numbers.

Results are read with h5py, so that a fault in weir's own reader cannot hide one in its writer.
"""
import csv
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from record import PROJECT, python_facts, shell

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
for_each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
for_each_result = pytest.mark.parametrize(
    "path", sorted(path for release in RELEASES for path in release.glob("results/*.h5")),
    ids=lambda path: f"{path.parts[-3]}/{path.stem}")
# What gives the released numbers where a method has since been corrected.
AS_RELEASED = {
    "1.0/shedding": "methods.adaptive.guard=false",
    "1.0/network": "'planned_for={type: adaptive, guard: false}'"
                   " 'methods=[raw, {type: adaptive, guard: false}]'",
    "1.0/classifier": "'methods=[raw, law_zaniolo, {type: adaptive, guard: false}, bagging]'",
}


def reference_facts(page):
    """Each component, key, choice, default and column, with the headings above it."""
    facts, section, entry = set(), "", ""
    for line in page.splitlines():
        if line.startswith("## "):
            section, entry = line[3:], ""
        elif line.startswith("### "):
            entry = line[4:]
        facts.add((section, entry))
        if not (key := re.match(r"- `([^`]+)`: (.*)", line)):
            continue
        name, help_text = key.groups()
        details = [""]
        if name.startswith("/"):
            details += help_text.split("`")[-2].split()
        details += re.findall(r"[(;] ?(default (?:\[.*\]|[^;)]+))", help_text)
        if choices := re.search(r"\(((?:\w+, )*\w+ or \w+)[;)][^(]*$", help_text):
            details += re.split(", | or ", choices[1])
        facts.update((section, entry, name, detail) for detail in details)
    return facts


@for_each_release
def test_every_key_choice_default_and_column_is_still_there(release):
    released = reference_facts((release / "reference.txt").read_text())
    assert ("kinds", "`shedding`", "/errors", "mre") in released
    assert released - reference_facts(shell("weir list reference")) == set()


def flags_in(help_text):
    return {flag for line in re.findall(r"^  (-.*?)(?:  |$)", help_text, re.M)
            for flag in re.findall(r"-[-\w]+", line)}


@for_each_release
def test_every_flag_is_still_there(release):
    usages = (release / "help.txt").read_text().split("Usage: ")[1:]
    assert len(usages) >= 15
    for usage in usages:
        command = re.match(r"weir( [a-z][-a-z]*)+", usage)[0]
        assert flags_in(usage) - flags_in(shell(f"{command} --help")) == set(), command


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda release: release.name)
def test_every_python_name_and_parameter_is_still_there(release):
    released = set((release / "python.txt").read_text().splitlines())
    assert "weir.lib.Sketch.update" in released
    assert released - set(python_facts()) == set()


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda release: release.name)
def test_released_plugins_still_keep_the_contract(release, tmp_path):
    plugins = release / "configs/plugins"
    shell(f"cc -shared -fPIC -I'{PROJECT}/core/include' '{plugins}/holt_winters.c' -o holt.so",
          tmp_path)
    for plugin in (tmp_path / "holt.so", plugins / "holt_winters.py", plugins / "smooth.pl"):
        shell(f"weir check-plugin '{plugin}'")


@for_each_release
def test_every_shipped_config_still_plans(release):
    configs = [path for path in release.glob("configs/*/*.yaml")
               if "\n# needs " not in "\n" + path.read_text()]
    assert len(configs) > 20
    shell(" && ".join(f"weir plan '{path}' --quick" for path in configs))


def rows_of(table, columns, wanted):
    """Those columns, less the rows of any metric that is not among the wanted."""
    kept = np.isin(table["metric"][:], wanted["metric"][:]) if "metric" in table else slice(None)
    return {name: table[name][:][kept] for name in columns}


@for_each_result
def test_a_config_gives_the_released_samples_and_numbers(path, tmp_path):
    overrides = AS_RELEASED.get(f"{path.parts[-3]}/{path.stem}", "")
    shell(f"weir run '{path.with_suffix('.yaml')}' {overrides} -o today.h5 --no-plots", tmp_path)
    with h5py.File(path) as old, h5py.File(tmp_path / "today.h5") as new:
        timed = [column.encode() for column in old.get("costs", [])]
        for table in old:
            assert set(old[table]) <= set(new[table]), table
            if table == "costs":
                continue
            before, after = (rows_of(file[table], old[table], old[table]) for file in (old, new))
            repeats = ~np.isin(before["metric"], timed) if "metric" in before else slice(None)
            for column in before:
                was, now = before[column][repeats], after[column][repeats]
                if was.dtype.kind == "f":
                    # Another C library may round exp and log differently.
                    np.testing.assert_allclose(now, was, 1e-8, 1e-11, err_msg=f"{table}/{column}")
                else:
                    np.testing.assert_array_equal(now, was, err_msg=f"{table}/{column}")


@for_each_result
def test_a_released_result_opens_whole(path, tmp_path):
    with h5py.File(path) as released:
        for table in released:
            header, *rows = csv.reader(shell(f"weir table '{path}' {table} --format csv")
                                       .splitlines())
            assert set(released[table]) <= set(header)
            assert len(rows) == len(released[table][header[0]]), table
    shell(f"weir plot '{path}' -o figures", tmp_path)
    assert list((tmp_path / "figures").glob("*.pdf"))


def as_number(cell):
    try:
        return pytest.approx(float(cell), rel=1e-8, nan_ok=True)
    except ValueError:
        return cell


@for_each_release
def test_commands_print_the_released_columns_and_numbers(release, tmp_path):
    shutil.copytree(release / "results", tmp_path, dirs_exist_ok=True)
    for session in (release / "commands.txt").read_text().split("$ weir")[1:]:
        command, *released = ("weir" + session).splitlines()
        today = shell(command, tmp_path).splitlines()
        assert len(today) == len(released) > 1, command
        for was, now in zip(csv.reader(released), csv.reader(today)):
            for expected, cell in zip(was, now[:len(was)], strict=True):
                assert cell == expected or float(cell) == as_number(expected), command
