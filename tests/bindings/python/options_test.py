"""Each option has the effect that ../option_effects.json lists. ../README.md describes that file."""

import json
import math
from pathlib import Path

import pytest

import gpualgo
from gpualgo import knn, mss, ps

ROWS = json.loads((Path(__file__).parents[1] / "option_effects.json").read_text())
ERRORS = {
    "invalid_argument": gpualgo.InvalidArgumentError,
    "bad_input": gpualgo.BadInputError,
    "io_error": gpualgo.FileError,
    "unsupported": gpualgo.UnsupportedError,
}


def of_struct(options, *structs):
    given = {name.split(".")[1]: value for name, value in options.items() if name.split(".")[0] in structs}
    # Python has no option `has_x`: giving `x` at all, even as 0, sets it.
    implied = {name.removeprefix("has_"): 0 for name in given if name.startswith("has_")}
    return implied | {name: value for name, value in given.items() if not name.startswith("has_")}


def observe_ps(folder, options, row):
    loading = of_struct(options, "ps_load_options")
    model = ps.Model.parse((folder / "input").read_bytes(), loading.pop("definitions", None), **loading)
    if row["observe"] in ("means", "objects"):
        totals = ps.ensemble(model, runs=1, **of_struct(options, "ps_totals_options", "ps_ensemble_options"))
        return totals[row["observe"].removesuffix("s")].tolist()
    # A seed alone would choose the policy "random".
    result = ps.run(model, **{"policy": "first", **of_struct(options, "ps_options")})
    return getattr(result, row["observe"].removeprefix("summary."))


def observe_knn(folder, options, row):
    # The rows assume the library's own default for `labels`.
    reading = {"labels": "classes", **of_struct(options, "knn_read_options")}
    if "model" in reading:
        reading["model"] = knn.Model(knn.Table.load(reading["model"], labels="classes"))
    table = knn.Table.load(folder / "input", **reading)
    what, _, field = row["observe"].partition(".")
    if what == "table":
        return getattr(table.info, field)
    if what == "values":
        return ["NaN" if math.isnan(value) else value for value in table.values.ravel().tolist()]
    if what in ("feature_names", "class_names"):
        return table.feature_names if what == "feature_names" else table.classes.tolist()

    model = knn.Model(table, **of_struct(options, "knn_fit_options"))
    if what == "model":
        return getattr(model.info, field)
    query = (knn.Table.load(folder / "queries", model=model, labels="none"), row.get("k", 1))
    querying = of_struct(options, "knn_query_options")
    if what == "distances":
        return model.search(*query, **querying).distances.ravel().tolist()
    return [model.classes.tolist().index(label) for label in model.predict(*query, **querying)]


def observe_mss(folder, options, row):
    given = of_struct(options, "mss_options", "mss_file_options")
    is_fasta = row["files"]["input"].startswith(">")
    solve = mss.solve_fasta if is_fasta else mss.solve_columns if given.get("every_column") else mss.solve_file
    result = solve(folder / "input", **given)
    what, _, field = row["observe"].partition(".")
    if field:
        return getattr(getattr(result[0] if isinstance(result, mss.Results) else result, what), field)
    return [n for start, end, score in getattr(result, what) for n in (start, end, round(score * result.info.scale))]


@pytest.mark.filterwarnings("ignore::gpualgo.GpuAlgoWarning")
@pytest.mark.parametrize("outcome", ["without", "with"])
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["option"])
def test_effect(row, outcome, tmp_path):
    row = json.loads(json.dumps(row).replace("{folder}", str(tmp_path)))
    for name, contents in row["files"].items():
        (tmp_path / name).write_bytes(contents.encode("latin-1" if contents.startswith("\x93") else "utf-8"))
    options = {**row.get("given", {}), **({row["option"]: row["value"]} if outcome == "with" else {})}
    observe = {"ps": observe_ps, "knn": observe_knn, "mss": observe_mss}[row["option"].split("_")[0]]
    expected = row[outcome]
    with gpualgo.Context("cpu"):
        if isinstance(expected, dict) and "status" in expected:
            with pytest.raises(ERRORS[expected["status"]]) as caught:
                observe(tmp_path, options, row)
            assert expected.get("message", "") in str(caught.value)
        else:
            assert observe(tmp_path, options, row) == expected
