import gzip
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import gpualgo
from gpualgo import mss

GAINS = [5, 10, -20, 15, -30, 4, 3, 6, 2]


def best_sum(values):
    values = np.asarray(values).tolist()
    return max(sum(values[start:end]) for start in range(len(values)) for end in range(start + 1, len(values) + 1))


def test_answers():
    result = mss.solve(GAINS, winners=True, regions=True, scan="maximal")
    assert (result.sum, result.longest, result.shortest, result.disjoint) == (15, (5, 9, 15), (3, 4, 15), 3)
    assert list(result.winners) == list(result.segments) == [(0, 2, 15), (3, 4, 15), (5, 9, 15)]
    assert GAINS[result.regions[-1].slice] == [4, 3, 6, 2]
    assert repr(result) == "Result(sum=15, longest=[5, 9), shortest=[3, 4), disjoint=3, length=9, segments=3)"
    assert repr(result.winners) == "Segments([0, 2): 15, [3, 4): 15, [5, 9): 15)"
    assert mss.solve([5, 10, -20, 15.5]).sum == 15.5
    assert mss.solve([2**62, 2**62 - 1]).sum == 2**63 - 1


@pytest.mark.parametrize("dtype", "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 >i4 >f8 O".split())
def test_every_type_and_layout(dtype):
    values = np.array([3, 0, 7, 100, 1, 9] if dtype[0] in "u?" else GAINS, dtype)
    unaligned = values if dtype == "O" else np.frombuffer(b"." + values.tobytes(), dtype, offset=1)
    for view in (values, values[::-1], values[::2], unaligned, np.broadcast_to(values[0], 4), pd.Series(values)):
        assert mss.solve(view).sum == best_sum(view)


def test_other_sequences():
    assert mss.solve(range(-2, 4)).sum == 6
    assert mss.solve([Decimal("1.5"), Fraction(1, 4)]).sum == 1.75
    assert mss.solve(pd.Series([1, -3, 2], dtype="Int64")).sum == 2


@pytest.mark.parametrize(
    ("values", "options", "error", "message"),
    [
        ([], {}, gpualgo.BadInputError, "empty|no values"),
        ([1, np.nan], {}, gpualgo.BadInputError, "1"),
        ([[1]], {}, ValueError, r"shape \(1, 1\)"),
        (3, {}, ValueError, r"shape \(\)"),
        ([1j], {}, TypeError, "complex"),
        (["1"], {}, TypeError, "real numbers"),
        ([1, None], {}, TypeError, "holds None"),
        ([2**70], {}, ValueError, "64 bits"),
        (np.array([2**63], np.uint64), {}, ValueError, "int64"),
        (np.ma.masked_equal([1, 9], 9), {}, ValueError, "masked"),
        ([2**62] * 2, {}, OverflowError, "."),
        ("gains.txt", {}, ValueError, "solve_file"),
        ("GCé", {"scores": "gc"}, ValueError, "position 2"),
        ("GC", {"scores": [1, 2]}, TypeError, "scores"),
        ([1], {"scan": "all"}, ValueError, "'all'.*'maximal'"),
        ([1], {"top": 2**64 + 1}, ValueError, "top.*64 bits"),
        ([1], {"top": 1.5}, TypeError, "top"),
        ([1], {"winners": "no"}, ValueError, "winners"),
        ([1], {"memory": "device"}, TypeError, "memory"),
    ],
)
def test_bad_input(values, options, error, message):
    with pytest.raises(error, match=message):
        mss.solve(values, **options)


def test_letters(tmp_path):
    assert mss.solve("atGCGat", "gc").longest == mss.solve(b"atGCGat", "gc").longest == (2, 5, 3)
    (tmp_path / "scores").write_text("GC 1.5\ndefault -0.25\n")
    for scores in (mss.Scores.load(tmp_path / "scores"), mss.Scores.of({"GC": 1.5}, default=-0.25)):
        assert mss.solve("gAcTTT", scores).sum == 2.75
        assert repr(scores) == "Scores.of({'C': 1.5, 'G': 1.5}, default=-0.25)"
    assert mss.solve("AAB", {"A": 0.1, "B": -1}).decimal_sum == Decimal("0.2")
    with pytest.raises(ValueError, match="256"):
        mss.Scores(np.zeros(4, np.int32))


def test_a_minimum_score_of_zero_is_no_minimum():
    assert len(mss.solve("DDDLLLDDD" + "E" * 40, scan="helices").segments) == 0
    assert list(mss.solve("DDDLLLDDD" + "E" * 40, scan="helices", min_score=0).segments) == [(3, 6, 114)]


def test_batches():
    results = mss.solve_batch([[1, -5, 2], [], GAINS], scan="maximal")
    assert results.sums.tolist() == [each.sum for each in results] == [2, 0, 15]
    assert results.sums.dtype == np.int64
    assert results.segments.records.tolist() == [0, 0, 2, 2, 2]
    assert list(results[-1].segments) == list(mss.solve(GAINS, scan="maximal").segments)
    assert results.to_frame()["longest_start"].tolist() == [2, 0, 5]
    assert repr(results) == "Results(records=3, sums=[ 2,  0, 15], segments=5)"
    assert mss.solve_batch(np.array([[1, 2], [-4, 0.5]]).T).sums.tolist() == [1, 2.5]
    assert mss.solve_batch(GAINS, offsets=[0, 2, 3]).sums.tolist() == [15, -20]
    assert mss.solve_batch(["GGA", "", "AC"], "gc").sums.tolist() == [2, 0, 1]
    with pytest.raises(IndexError):
        results[3]
    with pytest.raises(ValueError, match="offset is 10"):
        mss.solve_batch(GAINS, offsets=[0, 10])


def test_files(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"day,gain\n1,0.1\n2,0.2\n3,-4\n"))
    result = mss.solve_file(tmp_path / "a.csv.gz", column="gain")
    assert (result.sum, result.decimal_sum) == (0.3, Decimal("0.3"))
    assert mss.solve_file(str(tmp_path / "a.csv.gz"), column=1).sum == 6
    with pytest.raises(FileNotFoundError, match="absent"):
        mss.solve_file(tmp_path / "absent")
    with pytest.raises(ValueError, match="null"):
        mss.solve_file(f"{tmp_path}/a.csv.gz\0.txt")


def test_fasta_and_bed(examples, tmp_path):
    results = mss.solve_fasta(examples / "data/planted.fa", scan="gc_islands")
    assert results["planted"].segments.to_bed() == "planted\t599\t915\tGC_rich\t1000\t.\t46258\n"
    results.segments.save_bed(tmp_path / "out.bed")
    assert (tmp_path / "out.bed").read_text() == results.segments.to_bed()
    assert results.segments.to_frame().values.tolist() == [[0, "planted", 599, 915, 46258]]
    with pytest.raises(KeyError):
        results["other"]


def test_drawdowns_of_every_column(tmp_path):
    (tmp_path / "p.csv").write_text("day,a,b\nMon,5,4\nTue,9,3\nWed,7,5\nThu,12,9\n")
    results = mss.solve_columns(
        tmp_path / "p.csv", names_column="day", transform="diff", worst=True, scan="maximal", p_value=True
    )
    assert [(each.name, each.sum, each.names_of(each.shortest)) for each in results] == [
        ("a", -2, ("Tue", "Wed")),
        ("b", -1, ("Mon", "Tue")),
    ]
    assert results["a"].p_value == pytest.approx(1 - (2 / 3) ** 3)
    assert results["b"].segments.e_values.tolist() == results.segments.e_values[1:].tolist()


def test_a_drawdown_spans_a_missing_price():
    prices = np.array([5, 9, np.nan, 7, 12], np.float32)
    with pytest.warns(gpualgo.GpuAlgoWarning, match="element 2: 1 value is missing"):
        result = mss.solve(prices, transform="diff", worst=True)
    assert (result.sum, result.longest.start, result.longest.end) == (-2, 1, 3)
    assert np.isnan(prices[2])


def test_track_and_gff(tmp_path):
    (tmp_path / "t").write_text("c 0 10 -1\nc 10 12 2\n")
    segments = mss.solve_track(tmp_path / "t", scan="maximal").segments
    assert segments.to_gff() == "##gff-version 3\nc\tgpualgo\tregion\t11\t12\t4\t.\t.\tID=maximal_1;Name=maximal\n"
    segments.save_gff(tmp_path / "out.gff")
    assert (tmp_path / "out.gff").read_text() == segments.to_gff()


def test_disjoint_blocks(tmp_path):
    (tmp_path / "m").write_text("3 -9\n-9 5\n")
    for blocks in (mss.solve_blocks([[3, -9], [-9, 5]], 3), mss.solve_blocks_file(tmp_path / "m", 3)):
        assert [(block.sum, block.slices) for block in blocks] == [(5, (slice(1, 2),) * 2), (3, (slice(0, 1),) * 2)]


def test_results_pickle():
    results = mss.solve_batch([[1.5, -5, 2], GAINS], scan="maximal")
    copy = pickle.loads(pickle.dumps(results))
    assert (repr(copy), list(copy.segments), copy[1].answer) == (
        repr(results),
        list(results.segments),
        results[1].answer,
    )
    assert pickle.loads(pickle.dumps(copy[0])).longest == (2, 3, 2)


def test_best_through_comes_back_as_the_input_came():
    assert mss.best_through([2, -2, 5, -9]).tolist() == [5, 5, 5, -4]
    sums = mss.best_through(pd.Series([2, -2, 5, -9.5], index=list("abcd")))
    assert sums.to_dict() == {"a": 5, "b": 5, "c": 5, "d": -4.5}


def test_blocks(tmp_path):
    matrix = np.asfortranarray([[-1, -1, -1], [-1, 4, 2.5], [-9, 1, 1]])
    block = mss.solve_block(matrix)
    assert (repr(block), matrix[block.slices].sum()) == ("Block(sum=8.5, slices=[1:3, 1:3])", 8.5)
    assert matrix[None][mss.solve_block(matrix[None]).slices].shape == (1, 2, 2)
    np.savetxt(tmp_path / "matrix", matrix, "%g")
    assert mss.solve_block_file(tmp_path / "matrix").decimal_sum == Decimal("8.5")


def test_streams():
    with mss.Stream(np.int16, scan="maximal") as stream:
        stream.feed(GAINS[:4])
        assert stream.result().longest == (0, 2, 15)
        for wrong in ([0.5], [40000]):
            with pytest.raises(TypeError, match="int16"):
                stream.feed(wrong)
        stream.feed(np.array(GAINS[4:], np.int8))
        assert repr(stream.result()) == repr(mss.solve(GAINS, scan="maximal"))
    with pytest.raises(ValueError, match="closed"):
        stream.feed([1])


def test_plot():
    from matplotlib.figure import Figure

    axes = mss.solve(GAINS, scan="maximal", windows=100).plot(Figure().subplots())
    assert axes.lines[0].get_ydata().tolist() == [0, *np.cumsum(GAINS)]
    assert [path.vertices[:, 0].min() for path in axes.collections[0].get_paths()] == [0, 3, 5]
    with pytest.raises(ValueError, match="windows="):
        mss.solve(GAINS).plot()


def test_a_segment_across_a_circles_end_has_no_slice():
    result = mss.solve([4, -9, 1, -9, 5], scan="maximal", circular=True)
    assert (result.longest, list(result.segments)) == ((4, 6, 9), [(2, 3, 1), (4, 6, 9)])
    assert result.segments[0].slice == slice(2, 3)
    for segment in result.longest, result.segments[1]:
        with pytest.raises(ValueError, match="crosses"):
            _ = segment.slice
