"""mss track, against the same values written out as a series."""

import random
import unittest

from mss_command import MssTest, triples


class TrackTest(MssTest):
    def segments(self, contents, *options):
        return {
            record["name"]: triples(record["segments"]) for record in self.mss("track", contents, *options)["records"]
        }

    def test_every_format_equals_the_expanded_series(self):
        draw = random.Random(1)
        for options in [
            ("--subtract", 3.5),
            ("--subtract", "median", "--worst"),
            ("--subtract", "mean", "--top", 2),
            ("--subtract", 4, "--missing", "break", "--min-length", 4),
        ]:
            values = [value for _ in range(40) for value in [draw.choice([0, 1, 2, 7, "NA"])] * draw.randint(1, 5)] + [
                1
            ]
            known = [(at, value) for at, value in enumerate(values) if value != "NA"]
            shuffled = draw.sample(known, len(known))
            expected = triples(self.mss("series", " ".join(map(str, values)), "--maximal", *options)["maximal"])
            for contents in [
                "track type=bedGraph\n" + "".join(f"c\t{at}\t{at + 1}\t{value}\n" for at, value in shuffled),
                "variableStep chrom=c\n" + "".join(f"{at + 1} {value}\r\n" for at, value in known),
                "# note\nfixedStep chrom=c start=1 step=1\n" + "".join(f"{value}\n" for value in values),
                "".join(f"c\t{at + 1}\t{value}\n" for at, value in enumerate(values) if value != 0),
            ]:
                self.assertEqual(self.segments(contents, *options), {"c": expected})

    def test_runs_are_not_expanded(self):
        track = "a 0 1000000000000 -1\nb 5 7 2\na 1000000000000 3000000000000 0.5\n"
        found = self.segments(track, "--memory-limit", "1M")
        self.assertEqual(found, {"a": [(10**12, 3 * 10**12, 10**12)], "b": [(5, 7, 4)]})
        wig = "fixedStep chrom=c start=11 step=10 span=4\n1\n1\n"
        self.assertEqual(self.segments(wig), {"c": [(10, 24, 8)]})
        self.assertEqual(self.segments(wig, "--missing", "break"), {"c": [(10, 14, 4), (20, 24, 4)]})

    def test_a_sample_of_a_depth_file(self):
        depth = "c\t1\t9\t0\nc\t2\t0\t9\n"
        self.assertEqual(self.segments(depth, "--column", 4), {"c": [(1, 2, 9)]})
        self.assertEqual(self.segments("#CHROM\tPOS\t./a.bam\t./b.bam\n" + depth), {"c": [(0, 1, 9)]})
        self.refuses("track", depth, "give --column")

    def test_tracks_as_other_programs_save_them(self):
        for contents in [
            '"chrom" "start" "end" "score"\n"c" 0 1e+05 -1\n"c" 1e+05 100002 1.5\n',
            "chrom\tstart\tend\tmean depth\nc\t0.0\t5.0\t-1.0\nc\t5.0\t100000.0\t\nc\t100000.0\t100002.0\t1.5\n",
            "Coverage,,,\n,,,\nchrom,start,end,value\nc,0,100000,-1\n,,,\nc,100000,100002,1.5\n",
            "\ufeffChr;Start;End;Value\r\nc;0;100000;-1\r\nc;100000;100002;1,5\r\n",
            'fixedstep chrom="c" start=100001\n1.5\n1.5\n',
            "chrom, start, end, value,\nc, 0, 100000, -1,\nc, 100000, 100002, 1.5,\n",
            "chrom,pos,a,b\nc,100001,1.5,0\nc,100002,1.5,0\n",
        ]:
            with self.subTest(contents=contents):
                self.assertEqual(self.segments(contents), {"c": [(100000, 100002, 3)]})
        self.assertEqual(self.segments("track color=0,0,255\ntrack 0 5 1\n"), {"track": [(0, 5, 5)]})

    def test_bed_is_not_read_as_depth(self):
        self.refuses("track", "chrom start end\nc 5 9\n", "seem to be BED")
        for contents in ["c 0 5 gene 1\n", "c 10 50 gene 1\nc 50 90 other 2\n"]:
            self.refuses("track", contents, "seem to be BED", "--column", 5)
        self.refuses("track", "c 1 5 1\n", "no column 5", "--column", 5)

    def test_bad_files_are_refused_at_their_place(self):
        for contents, message in [
            ("track x\n", "no values"),
            ("c 0 5 1\nc 4 9 2\n", "in:2: this overlaps"),
            ("c 0 5 1\nc 5 9\n", "in:2: this line has 3 fields"),
            ("c 0 5 x 1 +\n", "6 fields"),
            ("c -1 5 1\n", 'in:1: the start is "-1"'),
            ("c 0 1\n", "from 1"),
            ("c 0 1.23457e+06 1\n", 'the end is "1.23457e+06"'),
            ("c 0 1.23E+08 1\n", 'the end is "1.23E+08"'),
            ("c 0 2.000 1\n", 'the end is "2.000"'),
            ("c NA NA 1\nc 0 5 1\n", 'in:1: the start is "NA"'),
            ('"c 0 5 1\n', "in:1: a quote is not closed"),
            (">c some more words\nACGT\n", "FASTA format"),
            ("c 0 5 high\n", '"high" is not a number'),
            ("fixedStep chrom=c\n1\n", "needs chrom= and start="),
            ("variableStep chrom=c\n1\n", "in:2: expected a position and a value"),
            ("c 0 1000000000000 1000000000000\n", "overflows"),
        ]:
            self.refuses("track", contents, message)
        self.refuses("track", "c 0 5 1\nc 6 9 2\n", "in:2: positions up to here", "--missing", "refuse")


if __name__ == "__main__":
    unittest.main()
