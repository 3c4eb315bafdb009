"""The questions on series in files: drawdowns, names, columns, missing values and p-values."""

import math
import random
import unittest
from decimal import Decimal

from mss_command import MssTest, npy

PRICES = """date,ACME,note,rate
2024-01-01,10,a,1%
2024-01-02,12.5,b,3%
2024-01-03,,c,2%
2024-01-04,7.25,d,4%
2024-01-05,,e,1%
"""
DRAWDOWN = ("--names", "date", "--transform", "diff", "--worst")


def span(answer, key="shortest"):
    return answer["sum"], *answer[key].values()


class QuestionsTest(MssTest):
    def test_a_drawdown_spans_gaps_and_runs_from_peak_to_trough(self):
        answer = self.mss("series", PRICES, "--column", "ACME", *DRAWDOWN)
        self.assertEqual(span(answer), (Decimal("-5.25"), 2, 3, "2024-01-02", "2024-01-04"))
        self.assertEqual(span(answer, "longest"), (Decimal("-5.25"), 1, 4, "2024-01-02", "2024-01-04"))
        self.assertEqual(self.mss("series", PRICES, "--column", "ACME", *DRAWDOWN, "--missing", "break")["sum"], 2.5)
        logs = self.mss("series", PRICES, "--column", "ACME", "--transform", "log-returns", "--worst")
        self.assertAlmostEqual(float(logs["sum"]), math.log(7.25 / 12.5), 11)

    def test_the_newest_row_may_come_first(self):
        for dates in [
            ("2023-12-28", "2023-12-29", "2024-01-01", "2024-01-02"),
            ("12/28/2023", "12/29/2023", "01/02/2024", "01/03/2024"),
            ("28.12.2023", "29.12.2023", "02.01.2024", "03.01.2024"),
            ('"Jan 30, 2024"', '"Jan 31, 2024"', '"Feb 01, 2024"', '"Feb 02, 2024"'),
            ("20231228", "20231229", "20240102", "20240103"),
            ("1704240000", "1704326400", "1704412800", "1704672000"),
            ("Nov-23", "Dec-23", "Jan-24", "Feb-24"),
            ("2021", "2022", "2023", "2024"),
        ]:
            rows = [f"{date},{prices}\n" for date, prices in zip(dates, ["9,1", ",7", "4,5", "5,"], strict=True)]
            for options in [("--names", "date", "--every-column"), ("--column", "a"), ("--every-column",)]:
                with self.subTest(dates=dates, options=options):
                    words = ("--transform", "diff", "--worst", *options)
                    forwards = self.mss("series", "date,a,b\n" + "".join(rows), *words)
                    self.assertNotIn("backwards", self.warnings)
                    self.assertEqual(forwards.get("records", [forwards])[0]["sum"], -5)
                    self.assertEqual(self.mss("series", "date,a,b\n" + "".join(rows[::-1]), *words), forwards)
                    self.assertIn("run backwards", self.warnings)

    def test_other_rows_keep_their_order(self):
        for title, first, second in [("date", "01/02/2024", "02/01/2024"), ("depth", 5000, 4000)]:
            answer = self.mss("series", f"{title},p\n{first},5\n{second},7\n", "--names", title, "--transform", "diff")
            self.assertEqual((answer["sum"], self.warnings), (2, ""))
        gains = self.mss("series", "date,gain\n2024-01-02,5\n2024-01-01,-7\n", "--names", "date")
        self.assertEqual(span(gains), (5, 0, 1, "2024-01-02", "2024-01-02"))
        # The newest row comes first within each series, and the second series begins far into the file.
        rows = [f"{year}-01-01,{year}\n" for year in range(2200, 1900, -1)] * 2
        self.assertEqual(self.mss("series", "date,p\n" + "".join(rows), *DRAWDOWN)["sum"], -299)
        self.assertIn('in:302: the column "date" is out of order', self.warnings)

    def test_prices_with_a_point_between_thousands_are_no_dates(self):
        prices = "date;p\n02.01.2024;1.010,50\n03.01.2024;1.012,50\n05.01.2024;1.007,25\n"
        self.assertEqual(self.mss("series", prices, *DRAWDOWN)["sum"], Decimal("-5.25"))

    def test_prices_below_several_rows_of_titles(self):
        rows = "Date,,,,\n2024-01-02,9.5,5.5,3.5,1.5\n2024-01-03,7.5,6.5,2.5,1.5\n2024-01-04,8.5,6.5,2.5,1.5\n"
        for titles, column in [
            ("Price,Close,High,Low,Open\nTicker,A,A,A,A\n", "Close"),
            ("Price,Close,Close,High,High\nTicker,A,B,A,B\n", "Close A"),
        ]:
            answer = self.mss("series", titles + rows, "--column", column, *DRAWDOWN)
            self.assertEqual(span(answer), (-2, 0, 1, "2024-01-02", "2024-01-03"))

    def test_a_refusal_of_every_column_names_the_column(self):
        sizes = "cap,yield\n2500000000000,0.000012345678\n2600000000000,-0.0000234567\n2400000000000,0.00003456789\n"
        self.refuses("series", sizes, 'small values of the column "yield"', "--every-column")
        logs = ("--every-column", "--transform", "log-returns")
        self.refuses("series", "a,b\n4,5\n,3\n6,0\n", 'element 2 of the column "b" is 0', *logs)

    def test_every_column_is_a_record(self):
        records = self.mss("series", PRICES, "--every-column", *DRAWDOWN)["records"]
        self.assertEqual([record["name"] for record in records], ["ACME", "rate"])
        self.assertEqual(span(records[1]), (Decimal("-0.03"), 3, 4, "2024-01-04", "2024-01-05"))
        self.assertIn('"note" is left out', self.warnings)
        self.refuses("series", PRICES, "2 columns of numbers", "--names", "date")
        self.refuses("series", "a,b\nx,y\n", "no column of numbers", "--every-column", "--titles", "yes")

    def test_names_without_a_transform_are_the_first_and_last_row(self):
        answer = self.mss("series", "day,gain\nMon,4\nTue,-9\nWed,1\nThu,2\n", "--names", "day", "--circular")
        self.assertEqual(span(answer), (7, 2, 5, "Wed", "Mon"))

    def test_subtraction_is_exact_and_gaps_score_zero(self):
        for what, total in [("0.1", "7.7"), ("mean", "2"), ("median", "5"), ("-1", "12")]:
            answer = self.mss("series", "0 1 NA 1 6", "--subtract", what, "--at-least", 4)
            self.assertEqual(answer["sum"], Decimal(total), what)
        self.assertEqual(self.mss("series", "0 0 1", "--subtract", "mean")["sum"], Decimal("0.666666667"))
        self.refuses("series", "1", "a number, mean or median", "--subtract", "mode", status=2)

    def test_gaps_alone_never_win(self):
        self.assertEqual(span(self.mss("series", "3 NA 2", "--worst")), (2, 2, 3))
        self.assertEqual(self.mss("series", "1 -5 NA NA -4", "--at-least", 2)["sum"], -4)
        self.refuses("series", "1 NA 2", "within the bounds", "--at-least", 2, "--missing", "break")

    def test_binary_files_with_nan(self):
        answer = self.mss("series", npy("d", (4,), [3, math.nan, 1.5, 2]), "--transform", "diff", "--worst")
        self.assertEqual(span(answer), (Decimal("-1.5"), 1, 2))
        self.assertEqual(self.mss("series", b"\x05\x01\x07", "--type", "int8", "--transform", "diff")["sum"], 6)

    def test_long_decimals_are_rounded_and_do_not_overflow(self):
        draw = random.Random(1)
        values = [draw.uniform(-9, 1) for _ in range(1000)]
        answer = self.mss("series", "\n".join(map(repr, values)), "--worst", "--subtract", "100")
        self.assertAlmostEqual(float(answer["sum"]), sum(values) - 100_000, 6)

    def test_a_record_without_a_method_gets_null(self):
        draw = random.Random(2)
        answer = self.mss("series", " ".join(f"{draw.gauss(1, 1):.6f}" for _ in range(999)), "--p-value", "--top", 1)
        self.assertEqual((answer["p_value"], answer["maximal"][0]["e_value"]), (None, None))
        self.assertIn("no p-value", self.warnings)
        self.assertEqual(self.mss("series", "1 1 1 -1", "--p-value")["p_value"], Decimal(0.75**3 * 1.25))

    def test_approximate_p_values_are_calibrated(self):
        draw = random.Random(3)
        table = "".join(",".join(f"{draw.gauss(-0.5, 1):.5f}" for _ in range(200)) + "\n" for _ in range(1000))
        records = self.mss("series", table, "--every-column", "--row-names", "no", "--p-value")["records"]
        self.assertAlmostEqual(sum(record["p_value"] < 0.5 for record in records), 100, delta=25)

    def test_a_matrix_lists_disjoint_blocks(self):
        answer = self.mss("matrix", "3 -9 1\n-9 5 -9\n", "--top", 2)
        self.assertEqual((answer["sum"], [block["sum"] for block in answer["blocks"]]), (5, [5, 3]))


if __name__ == "__main__":
    unittest.main()
