"""Running, reading, drawing and comparing from Python."""
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import weir

CONFIG = {"kind": "shedding", "source": {"value": "bytes"}, "window": {"time": "1m"}, "trials": 6,
          "query": "sum", "methods": ["raw", "adaptive"], "costs": False,
          "sweep": {"rate": np.array([0.1, 0.5]), "epsilon": [0.1, 0.2]}}
pytestmark = pytest.mark.filterwarnings("ignore::weir.WeirWarning")


@pytest.fixture(scope="module")
def frame():
    times = pd.date_range("2024-01-01", periods=3001, freq="s")
    return pd.DataFrame({"time": times, "bytes": np.random.default_rng(1).gamma(2, 50, 3001)})


@pytest.fixture(scope="module")
def result(frame):
    return weir.run(CONFIG, data=frame)


def exact_answers(config, data):
    unshed = weir.run({**CONFIG, "methods": "raw", "sweep": {"rate": 1}, **config}, data)
    return unshed["answers"]["exact"].to_numpy()


def test_a_frame_gives_pandas_answers(frame, result):
    exact = weir.select(result["answers"], method="raw", rate=0.1)["exact"]
    np.testing.assert_allclose(exact, frame.resample("1min", on="time")["bytes"].sum())


def test_zones_categories_missing_cells_and_the_index_go_in():
    hours = pd.date_range("2023-10-28", "2023-10-31", freq="h", tz="Europe/Berlin")
    data = pd.DataFrame({"bytes": pd.array(range(len(hours)), "Int64"), "small": np.float32(0.1),
                         "host": pd.Categorical(np.resize(['a, "b"', "c\nd", None], len(hours)))},
                        hours)
    data.loc[hours[3], "bytes"] = pd.NA
    days = {"window": {"time": "1d"}}
    np.testing.assert_array_equal(exact_answers({**days, "query": "count", "source": {}},
                                                data.drop(columns="bytes"))[:3], [24, 25, 24])
    one_host = {"value": "bytes", "where": "host = 'a, \"b\"'"}
    np.testing.assert_array_equal(
        exact_answers({**days, "source": one_host}, data)[:2],
        data[data.host == 'a, "b"'].resample("1D")["bytes"].sum()[:2].astype(float))
    small = exact_answers({"window": {"tuples": 1}, "source": {"value": "small"}}, data)
    assert small[0] == float(np.float32(0.1))


HOURS = pd.date_range("2023-10-28", periods=60, freq="h", tz="Europe/Berlin")
DAYS = {"window": {"time": "1d"}, "query": "count", "source": {}}


@pytest.mark.parametrize("times, days", [
    (HOURS, [24, 25]), (HOURS.tz_convert("dateutil/Europe/Berlin"), [24, 25]),
    (pd.Categorical(HOURS), [24, 25]), (HOURS.tz_convert("+02:00"), [24, 24]),
    (pd.date_range("2023-10-28", periods=60, freq="h"), [24, 24])])
def test_days_are_those_of_the_column_of_times(times, days):
    data = pd.DataFrame({"time": times, "loaded": HOURS.tz_convert("America/New_York")})
    assert list(exact_answers(DAYS, data)[:2]) == days


def test_an_override_may_name_the_column_of_times():
    data = pd.DataFrame({"time": HOURS.tz_convert("UTC"), "local": HOURS})
    answers = weir.run({**CONFIG, **DAYS}, data, overrides={"source.time": "local"})["answers"]
    assert list(answers.exact[:2]) == [24, 25]


def test_a_zone_with_no_name_is_warned_of():
    with pytest.warns(weir.WeirWarning, match="days start at midnight in UTC"):
        exact_answers(DAYS, pd.DataFrame({"time": HOURS.tz_convert("+05:30")}))


@pytest.mark.parametrize("label", [0, 1, 2])
def test_a_number_is_a_columns_label_before_its_place(label):
    data = pd.DataFrame([[1.0, 20.0, 300.0]], HOURS[:1])
    assert exact_answers({"source": {"value": label}}, data)[0] == data[label].sum()


@pytest.mark.parametrize("data", [
    [1, 2], pd.Series([1, 2]), [{"note": "a\rb", "value": 1}, {"value": 2}],
    np.array([(7, 1), (7, 2)], [("port", "i4"), ("value", "f8")])])
def test_data_is_whatever_makes_a_frame(data):
    assert list(exact_answers({"window": {"tuples": 1}, "source": {}}, data)) == [1, 2]


def test_a_result_never_gives_a_later_runs_numbers(frame, tmp_path):
    first = weir.run(CONFIG, frame, tmp_path / "r.h5")
    again = weir.run({**CONFIG, "title": "The same numbers"}, frame, tmp_path / "r.h5")
    assert first["errors"].equals(again["errors"])
    weir.run(CONFIG, frame.assign(bytes=1.0), tmp_path / "r.h5")
    for use in (lambda: first["errors"], lambda: first.compare("mae", {"method": "raw"})):
        with pytest.raises(weir.WeirError, match="a later run has replaced"):
            use()


def test_text_that_would_be_missing_is_warned_of():
    with pytest.warns(weir.WeirWarning, match="country holds text such as NA"):
        exact_answers({"window": {"tuples": 1}}, {"bytes": [1, 2], "country": ["NA", "DE"]})


def test_select_keeps_rows_to_which_a_column_does_not_apply(result):
    assert len(result.select(metric="mre", epsilon=0.1)) == 4
    assert set(result.select(metric="exceed", epsilon=0.1).epsilon) == {0.1}
    assert len(result.select({"rate": [0.1, 0.5]}, metric="mre", method="raw")) == 2
    with pytest.warns(weir.WeirWarning, match="no row has rate = 0.3"):
        assert result.select(metric="mre", rate=0.3).empty
    with pytest.raises(KeyError, match="choose from"):
        result.select(metrics="mre")


def test_compare_is_the_paired_test(result):
    row, = result.compare("mae", {"method": "raw"}, where={"rate": 0.1}).itertuples()
    ours, raw = (weir.select(result["errors"], rate=0.1, epsilon=0.1, method=method)["mae"]
                 for method in ("adaptive", "raw"))
    assert row.p == pytest.approx(stats.ttest_rel(ours, raw).pvalue, rel=1e-6)


def test_compare_and_select_take_the_values_that_a_sweep_took(frame):
    rates = np.array([0.1, 0.2])
    swept = weir.run({**CONFIG, "sweep": {"rate": rates, "methods.adaptive.guard": [True, False]}},
                     frame)
    where = {"rate": rates, "method": {"adaptive"}}
    assert len(swept.compare("mae", {"methods.adaptive.guard": True}, where=where)) == 2
    assert len(swept.select({**where, "methods.adaptive.guard": True}, metric="mae")) == 2


def test_compare_keeps_a_label_that_looks_like_a_number(frame):
    labelled = weir.run({**CONFIG, "methods": ["raw", {"type": "adaptive", "label": "007"}]}, frame)
    assert set(labelled.compare("mae", {"method": "raw"}).method) == {"007"}


def test_figures_show_in_a_notebook(result, tmp_path):
    figures = result.plot(figures={"mine": {"x": "rate", "y": "mre", "series": "method"}})
    assert list(figures) == ["mine"] and figures["mine"]._repr_png_().startswith(b"\x89PNG")
    assert figures._repr_html_().count("<img") == 1
    figures["mine"].save(tmp_path / "a.pdf")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_plot_returns_only_what_it_drew(result, tmp_path):
    figure = {"x": "rate", "y": "mre", "series": "method"}
    for name in ("first", "second", "second"):
        assert list(result.plot(figures={name: figure}, output=tmp_path)) == [name]
    assert (tmp_path / "first.png").exists()


def test_a_class_is_a_method_and_an_edit_recomputes_it(frame, tmp_path, capsys):
    def scaled_by(factor):
        class Scaled(weir.Method):
            name = "scaled"

            def __init__(self, more: float = 0):
                self.more = more

            def update(self, window):
                return window.raw * (factor + self.more), None
        return Scaled

    for factor in (2, 3):
        methods = ["raw", {"type": scaled_by(factor), "more": 0.5}]
        answers = weir.run({**CONFIG, "methods": methods}, frame, tmp_path / "r.h5",
                           progress=True)["answers"]
        raw, scaled = (weir.select(answers, method=name).estimate for name in ("raw", "scaled"))
        np.testing.assert_array_equal(scaled, raw * (factor + 0.5))
    assert "#] 100%" in capsys.readouterr().err


def test_errors_are_exceptions_with_weirs_message(frame, tmp_path):
    class Broken(weir.Method):
        name = "broken"

        def update(self, window):
            return 1 / 0

    with pytest.raises(weir.WeirError, match=r"(?s)broken.*ZeroDivisionError.*1 / 0"):
        weir.run({**CONFIG, "methods": [Broken]}, frame)
    with pytest.raises(weir.WeirError, match="did you mean 'adaptive'"):
        weir.run({**CONFIG, "methods": ["adaptiv"]}, frame)
    with pytest.raises(weir.WeirError, match="No such file"):
        weir.load(tmp_path / "none.h5")


def test_a_config_file_takes_data_and_overrides(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.yaml").write_text("{kind: shedding, source: {file: absent.csv, value: bytes},"
                                     " window: {tuples: 1000}, query: sum, costs: false}")
    weir.run("c.yaml", frame, "out.h5", overrides={"sweep.rate": [1], "trials": 1})
    exact = weir.select(weir.load("out.h5")["answers"], method="raw").exact
    assert exact[0] == pytest.approx(frame.bytes[:1000].sum())


def test_a_config_file_keeps_its_zone_and_its_plug_ins(tmp_path):
    class Twice(weir.Method):
        name = "twice"

        def update(self, window):
            return 2 * window.raw, None

    (tmp_path / "own.py").write_text("import weir\nclass Own(weir.Method):\n    name = 'own'\n"
                                     "    def update(self, window): return window.raw, None\n")
    (tmp_path / "c.yaml").write_text("{kind: shedding, plugins: own.py, query: count, costs: false,"
                                     " source: {zone: Europe/Berlin}, window: {time: 1d}}")
    hours = pd.date_range("2023-10-27 22:00", periods=80, freq="h", tz="UTC")
    answers = weir.run(tmp_path / "c.yaml", pd.DataFrame({"time": hours}),
                       overrides={"methods": ["own", Twice], "sweep.rate": [0.5]})["answers"]
    for method in ("own", "twice"):
        assert list(weir.select(answers, method=method).exact[:3]) == [24, 25, 24]


def test_a_network_takes_a_frame_for_each_source(frame):
    network = {"kind": "network", "trials": 1, "sweep": {"capacity": 1},
               "sources": {"a": {"value": "bytes"}, "b": {"value": "bytes"}},
               "queries": {f"of_{name}": {"input": name, "query": "sum", "window": {"time": "1m"}}
                           for name in "ab"}}
    answers = weir.run(network, {"a": frame, "b": frame.assign(bytes=1.0)})["answers"]
    first = answers.groupby("output").exact.first()
    assert list(first) == [pytest.approx(frame.bytes[:60].sum()), 60]


def test_a_network_takes_the_days_of_utc():
    network = {"kind": "network", "trials": 1, "methods": "raw", "sources": {"a": {}},
               "queries": {"n": {"input": "a", "query": "count", "window": {"time": "1d"}}}}
    answers = weir.run(network, pd.DataFrame({"time": HOURS.tz_convert("UTC")}))["answers"]
    assert list(answers.groupby("start").exact.first())[:3] == [2, 24, 24]


def test_a_result_cannot_read_this_machines_files(result, tmp_path):
    (tmp_path / "secret").write_bytes(b"x" * 80000)
    with h5py.File(shutil.copy(result.path, tmp_path / "r.h5"), "r+") as file:
        rows = len(file["errors/mre"])
        del file["errors/mre"]
        file["errors"].create_dataset("mre", (rows,), "f8", external=str(tmp_path / "secret"))
    with pytest.raises(weir.WeirError, match="outside the file"):
        weir.load(tmp_path / "r.h5")["errors"]
