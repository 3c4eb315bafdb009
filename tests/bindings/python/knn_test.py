import copy
import gc
import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import gpualgo
from gpualgo import knn

RANDOM = np.random.default_rng(0)
ROWS, QUERIES = RANDOM.normal(size=(200, 6)), RANDOM.normal(size=(20, 6))
LABELS = np.where(ROWS[:, 0] > 0, "up", "down")
DISTANCES = np.linalg.norm(QUERIES[:, None] - ROWS, axis=2)
NEAREST = DISTANCES.argsort(axis=1)[:, :3]


@pytest.fixture
def garden(examples):
    with pytest.warns(gpualgo.GpuAlgoWarning) as caught:
        table = knn.Table.load(examples / "data/garden.csv", missing="impute")
    assert any("plot" in str(each.message) and each.filename == __file__ for each in caught)
    return table


@pytest.mark.parametrize(
    "arrange",
    [
        np.asarray,
        np.asfortranarray,
        pd.DataFrame,
        np.ndarray.tolist,
        lambda a: np.repeat(a, 2, 1)[:, ::2].astype(">f8"),
    ],
)
def test_search_in_any_layout(arrange):
    rows, distances = knn.Model(arrange(ROWS)).search(arrange(QUERIES), k=3)
    assert np.array_equal(rows, NEAREST)
    assert np.allclose(distances, np.sort(DISTANCES)[:, :3], rtol=1e-14)


def test_types_are_widened_without_loss():
    types = [knn.Model(np.eye(2, dtype=each)).info.type for each in ("i2", "u2", "f4", "i4", "f8")]
    assert types == ["float32"] * 3 + ["float64"] * 2
    mixed = pd.DataFrame({"a": [True, False], "b": pd.array([3, 7], "Int64"), "c": [0.5, 0.5]})
    for frame, distance in ((mixed, 5), (mixed[["a", "c"]], 1)):
        assert knn.Model(frame, metric="manhattan").search(k=1).distances.tolist() == [[distance]] * 2


def test_no_queries():
    assert knn.Model(ROWS).search(np.empty((0, 6))).rows.shape == (0, 5)


def test_predictions():
    model = knn.Model(ROWS, classes=LABELS)
    share_up = (LABELS[NEAREST] == "up").mean(axis=1)
    assert repr(model) == "<gpualgo.knn.Model: 200 rows, 6 features, 2 classes, euclidean>"
    assert model.predict(QUERIES, k=3).tolist() == np.where(share_up > 0.5, "up", "down").tolist()
    assert np.allclose(model.predict_proba(QUERIES, k=3)[:, 1], share_up)
    assert np.allclose(knn.Model(ROWS, targets=ROWS[:, 1]).predict(QUERIES, k=3), ROWS[NEAREST, 1].mean(axis=1))


def test_frames_are_matched_by_name_and_keep_their_index():
    model = knn.Model(pd.DataFrame(ROWS, columns=list("abcdef")), classes=pd.Series(LABELS, dtype="category"))
    queries = pd.DataFrame(QUERIES, columns=list("abcdef"), index=range(100, 120)).assign(note="x").iloc[:, ::-1]
    assert model.predict(queries).to_dict() == dict(enumerate(model.predict(QUERIES), 100))
    assert model.predict_proba(queries).loc[100].to_dict().keys() == {"down", "up"}
    with pytest.raises(ValueError, match=r"\['c'\]"):
        model.search(queries.drop(columns="c"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: knn.Model(ROWS, classes=LABELS[1:]), "199 entries"),
        (lambda: knn.Model(ROWS, targets=ROWS), "1-dimensional"),
        (lambda: knn.Model(ROWS[:2], classes=[1, np.nan]), "missing"),
        (lambda: knn.Model(ROWS[:2], classes=["a", None]), "missing"),
        (lambda: knn.Model(ROWS, metric="hamming"), "hamming"),
        (lambda: knn.Model([[np.inf]]), "finite"),
        (lambda: knn.Model(ROWS).search(QUERIES[:, :5]), "6 features"),
        (lambda: knn.Model(ROWS).search(QUERIES[0]), "2-dimensional"),
        (lambda: knn.Model(ROWS).search(QUERIES, k=10**15), "200"),
        (lambda: knn.Model(ROWS).search(QUERIES, k=-1), "-1"),
        (lambda: knn.Model(ROWS).predict(QUERIES), "without classes or targets"),
        (lambda: knn.Model(ROWS, classes=LABELS).evaluate(QUERIES), "labels"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_tables(garden, examples):
    assert (garden.feature_names, garden.label_name) == (["height", "leaf", "soil"], "herb")
    assert (garden.skipped_names, garden.labels[[0, -1]].tolist()) == (["plot"], ["basil", "thyme"])
    model = knn.Model(garden, scaling="min_max")
    with pytest.raises(ValueError, match="model="):
        model.predict(garden)
    path = examples / "data/seedlings.csv"
    for queries in (knn.Table.load(path, model=model), pd.read_csv(path)):
        assert np.allclose(model.predict_proba(queries), [[0.8, 0.2], [0.2, 0.8]])


@pytest.mark.filterwarnings("ignore::gpualgo.GpuAlgoWarning")
def test_tables_from_memory():
    text = "x,soil,kind\n1.5,clay,a\n,sand,a\n2.5,sand,b\n"
    frame = pd.read_csv(io.StringIO(text))
    for table in (knn.Table.parse(io.StringIO(text), missing="drop"), knn.Table.from_frame(frame, missing="drop")):
        assert (table.file_rows.tolist(), table.dropped_rows.tolist()) == ([0, 2], [1])
        values = table.values
        table.close()
        gc.collect()
        assert (values[:, 0].tolist(), values.flags.writeable) == ([1.5, 2.5], False)


def test_evaluation(garden):
    from matplotlib.figure import Figure

    evaluation = knn.Model(garden, scaling="min_max").evaluate(k=[7, 1, 3])
    assert evaluation.to_frame()["correct"].to_dict() == {7: 5, 1: 8, 3: 8}
    assert (evaluation.best.k, evaluation.confusion().tolist()) == (1, [[4, 0], [1, 4]])
    assert (evaluation.precision(1).tolist(), evaluation.recall(1).tolist()) == ([0.8, 1], [1, 0.8])
    assert (evaluation.predictions(7) == garden.labels).sum() == 5
    assert evaluation.plot(Figure().subplots()).lines[0].get_xydata().tolist() == [[1, 8 / 9], [3, 8 / 9], [7, 5 / 9]]


def test_evaluation_on_test_rows_and_folds():
    model = knn.Model(ROWS, classes=LABELS)
    evaluation = model.evaluate(ROWS[:4], [*LABELS[:3], "aside"], k=1)
    assert (evaluation.classes.tolist(), evaluation.best.correct) == (["down", "up", "aside"], 3)
    folded = knn.Model(ROWS, targets=ROWS[:, 0]).cross_validate(4, k=range(1, 4), seed=1)
    assert np.bincount(folded.folds()).tolist() == [50] * 4
    assert folded.scores[2].mean_absolute_error == pytest.approx(np.abs(folded.predictions(2) - ROWS[:, 0]).mean())


def test_saving_and_pickling(garden, tmp_path):
    model = knn.Model(ROWS, classes=LABELS, metric="cosine", scaling="standard")
    for twin in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert np.array_equal(twin.predict(QUERIES), model.predict(QUERIES))
    with pytest.warns(gpualgo.GpuAlgoWarning, match="pickle"):
        model.save(tmp_path / "model")
    assert np.array_equal(model.classes[knn.Model.load(tmp_path / "model").predict(QUERIES)], model.predict(QUERIES))
    with pytest.raises(TypeError, match="Table"):
        copy.deepcopy(garden)
    knn.Model(garden).save(tmp_path / "model")
    assert knn.Model.parse((tmp_path / "model").read_bytes()).classes.tolist() == ["basil", "thyme"]


def test_closing_while_other_threads_search():
    model = knn.Model(ROWS)

    def search(turn):
        if turn == 100:
            model.close()
        try:
            return np.array_equal(model.search(QUERIES, k=3).rows, NEAREST)
        except ValueError as error:
            return str(error)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(search, range(200))) == {True, "the Model is closed"}


def test_radius_search():
    model = knn.Model(ROWS)
    lists = model.search_radius(QUERIES, radius=2)
    wanted = [[row for row in each.argsort() if each[row] <= 2] for each in DISTANCES]
    assert [rows.tolist() for rows, _ in lists] == wanted
    assert np.allclose(lists[-1][1], DISTANCES[-1, wanted[-1]])
    assert model.count_radius(QUERIES, radius=2).tolist() == list(map(len, wanted))
    assert model.count_radius(radius=np.inf).tolist() == [199] * 200


def test_adding_removing_and_selecting_keep_ids_and_labels():
    first = knn.Model(ROWS[:150], classes=LABELS[:150])
    model = first.add(ROWS[150:], classes=LABELS[150:]).add(ROWS[:1] + 99, classes=["far"]).remove([3, 160])
    assert (first.info.rows, model.info.rows, model.info.next_id) == (150, 199, 201)
    assert model.predict(ROWS[:1] + 99, k=1).tolist() == ["far"]
    even = pickle.loads(pickle.dumps(model)).select(np.arange(201) % 2 == 0)
    assert even.ids.tolist() == [each for each in range(0, 201, 2) if each != 160]
    ids = even.ids[:-1]
    assert np.array_equal(even.search(QUERIES, k=3).rows, ids[DISTANCES[:, ids].argsort(axis=1)[:, :3]])
    with pytest.raises(gpualgo.InvalidArgumentError, match="id 3"):
        model.remove(3)
    with pytest.raises(TypeError, match="bools"):
        model.select([1, 2])


def test_names_and_attributes():
    text = "sku,shop,x\nfig,north,0.5\nyam,south,1.5\n"
    table = knn.Table.parse(text, id_column="sku", attribute_columns=["shop"], labels="none")
    model = knn.Model(table)
    model = model.add(knn.Table.parse("x,shop,sku\n2.5,south,oat\n", model=model))
    south = model.select_where("shop", "south").remove(["yam"])
    assert table.row_names == ["fig", "yam"]
    assert south.row_name(south.search(knn.Table.parse("x\n0.5\n", model=model), k=1).rows[0, 0]) == "oat"


def test_changing_the_model_of_a_table(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"sku": ["fig", "yam", "oat"], "x": [0.5, 1.5, 2.5], "kind": ["a", "b", "a"]})
    model = knn.Model(knn.Table.from_frame(frame[:2], id_column="sku")).add(frame[2:])
    assert (model.row_name(2), model.predict([[9]], k=1).tolist()) == ("oat", ["a"])
    (tmp_path / "gone").write_text("sku\nyam\n")
    assert model.remove_listed(tmp_path / "gone").remove({"fig"}).ids.tolist() == [2]
    with pytest.raises(gpualgo.InvalidArgumentError, match='labels="detect"'):
        model.add(knn.Table.from_frame(frame, model=model))


@pytest.mark.parametrize(("dtype", "extension"), [("uint8", "u8bin"), ("int8", "i8bin")])
def test_bytes_in_memory_and_in_a_file(dtype, extension, tmp_path):
    rows = np.random.default_rng(1).integers(0, 256, (500, 9)).astype(dtype)
    wanted = ((rows[:7, None].astype(int) - rows) ** 2).sum(axis=2).argsort(axis=1, kind="stable")[:, :4]
    model = knn.Model(rows)
    assert model.info.type == dtype
    assert np.array_equal(model.search(rows[:7], k=4).rows, wanted)
    path = tmp_path / f"rows.{extension}"
    path.write_bytes(np.array(rows.shape, "<u4").tobytes() + rows.tobytes())
    assert np.array_equal(knn.Table.load(path).values, rows)
    assert np.array_equal(knn.search_file(path, rows[:7], k=4).rows, wanted)


def test_float16_is_stored_as_it_is(tmp_path):
    rows = np.random.default_rng(1).normal(size=(500, 9)).astype(np.float16)
    np.save(tmp_path / "rows.npy", np.asfortranarray(rows))
    table = knn.Table.load(tmp_path / "rows.npy", keep_type=True)
    assert table.values.tobytes() == rows.tobytes()
    wanted = knn.Model(rows.astype(float)).search(rows[:7].astype(float))
    for model in (knn.Model(rows), knn.Model(table)):
        assert model.info.type == "float16"
        assert all(map(np.array_equal, model.search(rows[:7]), wanted))
