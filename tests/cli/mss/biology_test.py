"""The default scans, words, flat files and GFF3, through the command."""

import random
import unittest

from mss_command import MssTest, triples

GENBANK = """LOCUS       ONE   12 bp    DNA     circular BCT 01-JAN-2000
VERSION     X1.2
FEATURES             Location/Qualifiers
     CDS             1..12
                     /translation="MKL"
ORIGIN
        1 atgcgcnnat gg
//

"""
EMBL = "ID   X2; SV 3; linear; DNA; STD; PRO; 4 BP.\nXX\nSQ   Sequence 4 BP;\n     ggca    4\n//\n"


def dna(seed, letters, count):
    return "".join(random.Random(seed).choices(letters, k=count))


class BiologyTest(MssTest):
    def found(self, command, contents, *options):
        records = self.mss(command, contents, *options)["records"]
        return [(record["name"], *segment[:2]) for record in records for segment in triples(record["segments"])]

    def test_genbank_from_a_release_and_from_prokka(self):
        release = "GBBCT1.SEQ          Genetic Sequence Data Bank\n    June 15 2024\n\n  1 loci, 12 bases\n\n" + GENBANK
        prokka = "LOCUS       NODE_1_length_4_cov_7.254 bp   DNA linear\nVERSION\nORIGIN\n  1 ggca\n//\n"
        records = self.mss("fasta", release + prokka, "--scores", "gc")["records"]
        self.assertEqual(
            [(one["name"], one["length"]) for one in records], [("X1.2", 12), ("NODE_1_length_4_cov_7.25", 4)]
        )

    def test_contigs_share_one_background(self):
        host = "".join(f">c{i}\n{dna(i, 'ACGT', 30_000)}\n" for i in range(5))
        foreign = f">tiny\nACGT\n>foreign\n{dna(9, 'AATTGC', 8200)}\n"
        self.assertEqual(self.found("islands", host + foreign), [("foreign", 0, 8200)])
        self.assertEqual(self.found("islands", host + foreign, "--range", "700:7001"), [("foreign", 700, 7001)])
        self.assertEqual(self.found("islands", foreign), [])
        self.assertIn("bases of background", self.warnings)
        gapped = f">gapped\n{dna(8, 'AATTGC', 6995)}{'N' * 10}{dna(7, 'AATTGC', 6995)}\n"
        self.assertEqual(self.found("islands", host + gapped), [("gapped", 0, 6500), ("gapped", 7500, 14_000)])

    def test_strong_islands_do_not_fuse_across_usual_dna(self):
        genome = f">g\n{dna(1, 'GGGGCCCCAT', 9000)}{dna(2, 'AAATTTGGCC', 150_000)}{dna(3, 'GGGGCCCCAT', 9000)}"
        for options, wanted in [((), [0, 9000, 159_000, 168_000]), (("--circular",), [159_000, 177_000])]:
            ends = [end for _, *span in self.found("islands", genome, *options) for end in span]
            self.assertEqual(len(ends), len(wanted))
            for got, planted in zip(ends, wanted, strict=True):
                self.assertAlmostEqual(got, planted, delta=2000)

    def test_cpg_islands_need_cpg_and_stop_at_gaps(self):
        flank, rich, poor = "AT" * 500, "CGGA" * 75, "GGCA" * 75
        self.assertEqual(self.found("cpg", f">r\n{flank}{poor}{flank}"), [])
        letters = f">r\n{rich}{'N' * 10}{rich.lower()}"
        self.assertEqual(self.found("cpg", letters), [("r", 0, 300), ("r", 310, 610)])
        self.assertEqual(self.found("cpg", letters, "--min-length", 301), [])

    def test_words_add_to_the_letter_where_they_start(self):
        words = {"CG": 17, "GCA": -5, "ACGTACGTACGT": 40}
        table = self.write(
            "t", "".join(f"word {word} {score}\n" for word, score in words.items()) + "A 1\ndefault -3\n"
        )
        letters = "G" + dna(1, "ACGT", 200) + "ACGTACGTACGTC"
        for options in [(), ("--circular",)]:
            text = letters * (1 + len(options))
            scores = [
                (1 if letter == "A" else -3) + sum(score for word, score in words.items() if text.startswith(word, at))
                for at, letter in enumerate(letters)
            ]
            record = self.mss("fasta", f">r\n{letters.lower()}", "--scores", table, "--maximal", *options)["records"][0]
            self.assertEqual(
                record["maximal"], self.mss("series", " ".join(map(str, scores)), "--maximal", *options)["maximal"]
            )
        for lines, message in [("word CG 1\nword cg 2", "t:2:6"), ("word " + "A" * 13 + " 1", "1 to 12 letters")]:
            self.refuses("fasta", ">r\nA", message, "--scores", self.write("t", lines))

    def test_flat_files_equal_their_fasta(self):
        expected = self.mss("fasta", ">X1.2\nATGCGCNNATGG\n>X2.3\nGGCA\n", "--scores", "gc")
        for contents in [GENBANK + EMBL, "\ufeff\n" + (GENBANK + EMBL).replace("\n", "\r\n")]:
            self.assertEqual(self.mss("fasta", contents, "--scores", "gc"), expected)
        for contents, message in [
            (GENBANK[:-4], "in:1: this record is cut off"),
            (GENBANK.replace("12 bp", "13 bp"), "should have 13 letters, but has 12"),
            (GENBANK.replace("ORIGIN", "CONTIG"), "has no sequence"),
            (GENBANK.replace(" gg", " g?"), 'in:7:23: "?" is not a letter'),
            (GENBANK + ">x\n", "in:10: a record must begin"),
        ]:
            self.refuses("islands", contents, message)

    def test_a_segment_across_the_origin_in_bed_and_gff(self):
        path = self.write("in", f">a;b\n{'CG' * 60}{'AT' * 500}{'CG' * 50}\n")
        self.assertEqual(
            self.text("mss", "cpg", path, "--circular"),
            "a;b\t1116\t1220\tCpG_island\t1000\t.\t229\na;b\t0\t125\tCpG_island\t1000\t.\t229\n",
        )
        self.assertEqual(
            self.text("mss", "cpg", path, "--circular", "--gff3").splitlines(),
            [
                "##gff-version 3",
                "a%3Bb\tgpualgo\tregion\t1\t1220\t.\t.\t.\tID=a%3Bb;Is_circular=true",
                "a%3Bb\tgpualgo\tCpG_island\t1117\t1345\t229\t.\t.\tID=CpG_island_1;Name=CpG_island",
            ],
        )
        self.assertEqual(self.text("mss", "cpg", path, "--gff3"), "##gff-version 3\n")


if __name__ == "__main__":
    unittest.main()
