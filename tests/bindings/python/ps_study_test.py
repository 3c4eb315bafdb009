import csv
import io
import os
import pickle
import signal
import statistics
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import gpualgo
from gpualgo import ps

DEER = Path(__file__).resolve().parents[3] / "examples/models/deer.pli"
YEARS = {"max_steps": 8, "every": 4, "sums": "deer"}
RATES = {"harvest": [0.1, 0.4], "fodder{1}": [100, 900]}


def same(one, other):
    return pd.DataFrame(one).equals(pd.DataFrame(other))


def test_an_ensemble_is_the_mean_and_deviation_of_its_runs():
    totals = ps.ensemble(DEER, runs=5, seed=7, **YEARS)
    alone = [ps.System(DEER, seed=seed).run_totals(**YEARS)["mean"][-1] for seed in range(7, 12)]
    frame = pd.DataFrame(totals)
    assert list(frame) == ["step", "environment", "label", "object", "mean", "deviation"]
    assert frame.iloc[0].tolist() == [0, "", "", "sum(deer)", 360, 0]
    last = [8, "2", "", "sum(deer)", pytest.approx(statistics.mean(alone)), pytest.approx(statistics.stdev(alone))]
    assert frame.iloc[-1].tolist() == last
    assert (totals.runs, totals.last_step, totals.tally.unfinished) == (5, 8, 5)
    copy = pickle.loads(pickle.dumps(totals))
    assert (copy.to_frame().equals(frame), copy.tally) == (True, totals.tally)


def test_patterns_keep_their_commas():
    model = ps.Model.parse("@model<membrane_division> def main() { @mu = [x{1,1}, x{1,2}*2, x{2,1}*4, y]'1; }")
    totals = ps.System(model).run_totals(0, watch=["x{1,*}", "y"], sums="x{*,1}", labels=[1])
    assert dict(zip(totals["object"], totals["mean"], strict=True)) == {
        "x{1,1}": 1,
        "x{1,2}": 2,
        "y": 1,
        "sum(x{*,1})": 5,
    }


def test_a_sweep_equals_the_commands():
    options = "--runs 20 --seed 3 --steps 8 --every 4 --sum deer --sweep harvest=0.1,0.4 --sweep fodder{1}=100,900"
    command = [Path(gpualgo.__file__).parent / "bin/gpualgo", "ps", "run", DEER, *options.split(), "--csv", "-"]
    titles, *rows = csv.reader(io.StringIO(subprocess.run(command, capture_output=True, text=True, check=True).stdout))
    table = ps.sweep(DEER, RATES, runs=20, seed=3, **YEARS)
    assert list(table) == titles
    for column, texts in zip(table.values(), zip(*rows, strict=True), strict=True):
        assert column.tolist() == np.array(texts, column.dtype).tolist()
    assert table.settings[1] == {"harvest": 0.1, "fodder{1}": 900}
    assert same(table, ps.sweep(lambda setting: ps.Model.load(DEER, setting), RATES, runs=20, seed=3, **YEARS))


@pytest.mark.parametrize(("every", "steps"), [(0, [5]), (4, [0, 4, 5])])
def test_an_extinct_setting_shows_as_zeros(every, steps):
    table = ps.sweep(DEER, {"harvest": [0, 0.1]}, runs=2, max_steps=5, every=every, watch=iter(["shot", "deer{1}"]))
    frame = table.to_frame().query("object == 'shot'")
    assert set(table["object"]) == ({"shot", "deer{1}"} if every else {"shot"})
    assert frame["step"].tolist() == 2 * np.repeat(steps, 2).tolist()
    assert frame.query("step == 5")["mean"].astype(bool).tolist() == [False, False, True, True]
    alone = ps.ensemble(DEER, {"harvest": 0}, runs=2, max_steps=5, every=every, watch="deer{1}").to_frame()
    assert table.ensembles[0].to_frame().query("object != 'shot'").to_numpy().tolist() == alone.to_numpy().tolist()


def test_parameters_from_a_file_lie_under_the_swept_ones(tmp_path):
    (path := tmp_path / "parameters").write_text("harvest = 0.9\nbirths = 0.2\n")
    table = ps.sweep(DEER, {"harvest": np.array([1e-5])}, path, runs=3, **YEARS)
    assert same(table.ensembles[0], ps.ensemble(DEER, {"harvest": 1e-5, "births": 0.2}, runs=3, **YEARS))
    assert ps.Model.load(DEER, path) == ps.Model.load(DEER, {"harvest": 0.9, "births": 0.2})


def test_a_sweep_resumes_after_ctrl_c(tmp_path):
    starts = []

    def watch(stage, done, total):
        if stage == "runs":
            starts.append(done)

    def load(setting):
        if setting == {"harvest": 0.4, "fodder{1}": 100} and path.exists():
            os.kill(os.getpid(), signal.SIGINT)
        return ps.Model.load(DEER, setting)

    path = tmp_path / "checkpoint"
    with pytest.raises(KeyboardInterrupt):
        ps.sweep(load, RATES, runs=30, checkpoint_path=path, **YEARS)
    with pytest.raises(gpualgo.InvalidArgumentError, match=r"with harvest=0\.1, fodder\{1\}=100: .* holds 30 runs"):
        ps.sweep(DEER, RATES, runs=29, resume_path=path, **YEARS)
    resumed = ps.sweep(DEER, RATES, runs=40, checkpoint_path=path, resume_path=path, **YEARS)
    assert same(resumed, ps.sweep(DEER, RATES, runs=40, **YEARS))
    with gpualgo.Context(progress=watch):
        assert same(resumed, ps.sweep(DEER, RATES, runs=40, resume_path=path, **YEARS))
    assert starts == []


def test_ctrl_c_stops_an_ensemble_and_keeps_its_runs(tmp_path):
    def interrupt(stage, done, total):
        if stage == "runs" and done > 1:
            assert total == 10**12
            os.kill(os.getpid(), signal.SIGINT)

    with gpualgo.Context("cpu", progress=interrupt), pytest.raises(KeyboardInterrupt):
        ps.ensemble(DEER, runs=10**12, checkpoint_path=tmp_path / "saved", **YEARS)
    with pytest.raises(gpualgo.InvalidArgumentError, match=r"it holds \d+ runs"):
        ps.ensemble(DEER, runs=1, resume_path=tmp_path / "saved", **YEARS)


def test_a_bad_setting_is_named_before_any_run(tmp_path):
    with pytest.raises(gpualgo.BadInputError, match=r"with harvest=2: .*deer\.pli:\d+"):
        ps.sweep(DEER, {"harvest": [0.1, 2]}, runs=1, checkpoint_path=tmp_path / "saved", **YEARS)
    assert not (tmp_path / "saved").exists()
    with pytest.raises(gpualgo.InvalidArgumentError, match="harvest has no values"):
        ps.sweep(DEER, {"harvest": []}, runs=1)
    with pytest.raises(TypeError, match="a path or a function"):
        ps.sweep(ps.Model.load(DEER), RATES, runs=1)
    with pytest.raises(TypeError, match="unexpected option 'wach'.*watch"):
        ps.ensemble(DEER, runs=1, wach="deer")


def test_the_seed_of_a_run_also_seeds_a_files_random(tmp_path):
    path = tmp_path / "drawn.pli"
    path.write_text("@model<membrane_division> step = 0; def main() { @mu = [a*(step + 1 + random(1000000))]'1; }")
    drawn = [ps.Model.load(path, seed=seed).membranes[0].objects["a"] for seed in (0, 5)]
    assert drawn[0] != drawn[1]
    assert ps.ensemble(path, runs=2, seed=5)["mean"].tolist() == [drawn[1]]
    assert next(ps.System(path, seed=5).membranes()).objects == {"a": drawn[1]}
    table = ps.sweep(path, {"step": [0, 1]}, runs=2, seed=5)
    assert (table["parameter step"].tolist(), table["mean"].tolist()) == ([0, 1], [drawn[1], drawn[1] + 1])


def test_rounds_survive_a_pickle():
    model = ps.Model.load(DEER)
    model.set_rounds(3)
    assert pickle.loads(pickle.dumps(model)) == model != ps.Model.load(DEER)
    assert {rule.kind for rule in model.rules} == {"skeleton", "move"}


def test_plots_of_totals():
    table = ps.sweep(DEER, {"harvest": [0.1, 0.4]}, runs=10, **YEARS)
    ax = table.plot(Figure().subplots(), environment="")
    assert [line.get_label() for line in ax.lines] == ["sum(deer) with harvest=0.1", "sum(deer) with harvest=0.4"]
    chosen = table.to_frame().query("harvest == 0.4 and environment == ''")
    assert ax.lines[1].get_xydata().tolist() == chosen[["step", "mean"]].to_numpy().tolist()
    assert ax.collections[1].get_paths()[0].vertices[:, 1].max() == (chosen["mean"] + chosen["deviation"]).max()
    ax = ps.System(DEER).run_totals(2, every=1).plot(Figure().subplots(), object="spring", environment="1")
    assert (ax.lines[0].get_label(), ax.lines[0].get_ydata().tolist()) == ("spring in yard,1", [1, 0, 0])


@pytest.fixture
def network():
    model = ps.Model("spiking")
    outside = model.add_membrane("environment")
    for label in ("door", "out{1,1}", "out{1,2}"):
        model.add_membrane(label, outside)
    model.add_rules("[a --> a]'door; [a --> a]'out{1,1}; [a --> a]'out{1,2}; [a*2 --> #]'door")
    model.set_input_neuron("door")
    model.set_output_neurons(["out{1,*}"])
    return model


def trains_of(model):
    system = ps.System(model)
    system.run()
    return system.trains


@pytest.mark.parametrize(
    "synapses",
    [[("door", "out{1,1}"), (2, "out{1,2}")], np.array([[1, 2], [2, 3]]), np.array([[1, 2], [2, 3]], np.uint8).T],
)
@pytest.mark.parametrize(
    "train", ["101", [1, 0, 1], np.array([True, False, True]), {3: 1, 1: 1}, np.array([1.0, 0, 1])]
)
def test_a_network_by_calls(network, synapses, train):
    network.add_synapses(synapses)
    network.set_input_train(train)
    assert trains_of(network) == {"out{1,1}": "001010", "out{1,2}": "000101"}


def test_trains(network, tmp_path):
    network.add_synapses([(1, 2), (2, 3)])
    (tmp_path / "train").write_text("101\n")
    network.load_input_train(tmp_path / "train")
    assert network.output_neurons == ["out{1,1}", "out{1,2}"]
    assert [rule.kind for rule in network.rules][-2:] == ["firing", "forgetting"]
    trains = trains_of(pickle.loads(pickle.dumps(network)))
    assert np.argwhere(trains.to_numpy()).tolist() == [[0, 2], [0, 4], [1, 3], [1, 5]]
    assert trains.to_frame().idxmax().to_dict() == {"out{1,1}": 3, "out{1,2}": 4}
    marks = trains.plot(Figure().subplots()).collections[0].get_segments()
    assert [mark.mean(axis=0).round().tolist() for mark in marks] == [[3, 0], [5, 0], [4, 1], [6, 1]]
    assert ps.System(DEER).trains.to_numpy().shape == (0, 0)


@pytest.mark.parametrize(
    ("method", "argument", "message"),
    [
        ("add_synapses", [("door", "attic")], "no neuron has the label 'attic'"),
        ("add_synapses", np.array([[1, 2**32 + 2]]), "4294967298"),
        ("add_synapses", [1, 2], "two columns"),
        ("add_synapses", [(1, 9)], "a neuron"),
        ("set_input_train", [0, 0.5], "0.5"),
        ("set_input_train", [-1], "spikes"),
        ("set_input_train", "012", "'2'"),
        ("set_output_neurons", "attic", "no neuron matches"),
        ("set_rounds", 2, "probabilistic"),
    ],
)
def test_a_refused_change_changes_nothing(network, method, argument, message):
    before = network.copy()
    with pytest.raises(gpualgo.InvalidArgumentError, match=message):
        getattr(network, method)(argument)
    assert network == before
