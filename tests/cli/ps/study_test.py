"""Studies by the command: totals, sweeps, their files, and the trains of spiking systems."""

import csv
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

from command import CommandTest

EXAMPLES = Path(__file__).resolve().parents[3] / "examples/models"
DEER = EXAMPLES / "deer.pli"
COUNTER = EXAMPLES / "spiking_counter.pli"
SAVED = Path(__file__).resolve().parents[2] / "ps/data/saved"
SVG = "{http://www.w3.org/2000/svg}"


def herd(totals):
    return next(row for row in totals if row["environment"] is None)


class StudyTest(CommandTest):
    def deer(self, *words):
        return self.answer("ps", "run", DEER, "--steps", 8, "--sum", "deer", *words)

    def test_a_run_of_an_ensemble_can_be_traced_alone(self):
        alone = [herd(self.deer("--seed", seed, "--trace")["totals"])["mean"] for seed in (3, 4)]
        both = herd(self.deer("--runs", 2, "--seed", 3)["totals"])
        self.assertNotEqual(*alone)
        self.assertEqual(both["mean"], sum(alone) / 2)
        self.assertAlmostEqual(both["deviation"], abs(alone[0] - alone[1]) / 2**0.5)

    def test_totals_need_no_option_for_the_kinds_without_answers(self):
        self.assertIn(" deer{2} ", self.text("ps", "run", DEER, "--steps", 4))
        self.assertIn("deviation", self.text("ps", "run", DEER, "--steps", 4, "--runs", 3))
        self.assertNotIn("totals", self.answer("ps", "run", EXAMPLES / "queens.pli", "-D", "n=2"))
        totals = self.answer("ps", "run", EXAMPLES / "queens.pli", "-D", "n=2", "--totals")["totals"]
        self.assertIn({"label": None, "environment": None, "object": "no", "mean": 1, "deviation": 0}, totals)

    def test_a_sweep_equals_its_settings_and_fills_a_table_and_a_plot(self):
        table, plot = self.folder / "t.csv", self.folder / "p.svg"
        words = ("--runs", 20, "--every", 4)
        sweep = self.deer(*words, "--sweep", "harvest=0, 0.5", "--sweep", "fodder{1}=9", "--csv", table, "--plot", plot)
        self.assertEqual(
            [one["parameters"] for one in sweep["sweep"]], [{"harvest": h, "fodder{1}": 9} for h in (0, 0.5)]
        )
        alone = self.deer(*words, "--parameters", self.write("p.csv", "harvest;0,5\nfodder{1};7"), "-D", "fodder{1}=9")
        self.assertEqual(sweep["sweep"][1]["series"], alone["series"])
        rows = list(csv.DictReader(table.read_text().splitlines()))
        self.assertEqual(
            list(rows[0]), ["harvest", "fodder{1}", "step", "environment", "label", "object", "mean", "deviation"]
        )
        self.assertEqual(
            [(int(row["step"]), float(row["mean"])) for row in rows if row["harvest"] == "0.5"],
            [(row["step"], row["mean"]) for row in alone["series"]],
        )
        picture = ET.parse(plot)
        self.assertEqual([len(picture.findall(f".//{SVG}{shape}")) for shape in ("polyline", "polygon")], [6, 6])

    def test_an_extinct_setting_shows_as_zeros(self):
        words = ("--steps", 5, "--every", 4, "--runs", 2, "--watch", "shot", "--sweep", "harvest=0,0.1", "--csv", "-")
        rows = list(csv.DictReader(self.text("ps", "run", DEER, *words).splitlines()))
        self.assertEqual([row["step"] for row in rows], 2 * ["0", "0", "4", "4", "5", "5"])
        self.assertEqual([row["mean"] == "0" for row in rows], 8 * [True] + 4 * [False])

    def test_a_late_failure_keeps_the_earlier_settings(self):
        model = self.write("m.pli", "@model<probabilistic> k = 1; def main() { @mu = [a]'0; [a --> a*k]'0 :: 1; }")
        table = self.folder / "t.csv"
        self.assertIn("with k=3: ", self.refusal("ps", "run", model, "--steps", 50, "--sweep", "k=1,3", "--csv", table))
        self.assertEqual(table.read_text().splitlines()[1:], ["1,50,,0,a,1,0"])

    def test_a_sweep_of_single_runs_of_another_kind(self):
        sweep = self.answer("ps", "run", EXAMPLES / "queens.pli", "--sweep", "n=1,2")["sweep"]
        self.assertEqual([one["answer"] for one in sweep], ["yes", "no"])

    def test_a_sweep_resumes(self):
        saved = self.folder / "saved"
        words = ("--sweep", "harvest=0,0.2", "--every", 4)
        self.deer(*words, "--runs", 5, "--checkpoint", saved)
        resumed = self.deer(*words, "--runs", 9, "--resume", saved, "--checkpoint", saved)["sweep"]
        self.assertEqual(
            [one["series"] for one in resumed], [one["series"] for one in self.deer(*words, "--runs", 9)["sweep"]]
        )
        message = self.refusal("ps", "run", DEER, "--steps", 9, "--runs", 9, "--resume", saved)
        self.assertIn("other parameters, seed, steps or totals", message)
        self.assertIn("add --resume", self.refusal("ps", "run", DEER, "--runs", 9, "--checkpoint", saved, status=2))
        other = self.write("other", "runs")
        message = self.refusal("ps", "run", DEER, "--runs", 9, "--resume", saved, "--checkpoint", other, status=2)
        self.assertIn("its runs would be lost", message)
        self.assertIn("of an ensemble", self.refusal("ps", "run", "--resume", saved))

    def test_stored_checkpoints_go_on_as_unbroken_runs(self):
        for kind, model in (("probabilistic", "migration.pli"), ("spiking", "neurons.pli")):
            resumed = self.answer("ps", "run", "--resume", SAVED / f"format_2_{kind}.checkpoint", "--steps", 9)
            unbroken = self.answer("ps", "run", SAVED / model, "--seed", 4, "--steps", 12)
            for key in ("steps", "totals", "trains"):
                self.assertEqual(resumed.get(key), unbroken.get(key))
        study = ("ps", "run", SAVED / "migration.pli", "--seed", 4, "--steps", 3, "--every", 2, "--runs", 8)
        resumed = self.answer(*study, "--resume", SAVED / "ensemble_1.checkpoint")
        self.assertEqual(resumed["series"], self.answer(*study)["series"])

    def test_a_bad_setting_is_found_before_any_run(self):
        message = self.refusal("ps", "run", DEER, "--steps", 10**9, "--runs", 10**9, "--sweep", "harvest=0.1,1.5")
        self.assertRegex(message, r"with harvest=1.5: .*deer.pli:\d+:\d+: the probability 1.5")

    def test_names_stay_text_in_the_table(self):
        model = self.write("m.pli", '@model<probabilistic> $x = "=A1"; def main() { @mu = [$x, b{1,2}]\'0; }')
        table = self.text("ps", "run", model, "--steps", 0, "--csv", "-")
        self.assertEqual([row[3] for row in csv.reader(table.splitlines())], ["object", "'=A1", "b{1,2}"])

    def test_random_follows_the_model_seed(self):
        model = self.write("m.pli", "@model<probabilistic> def main() { @mu = [a*(random(10^9))]'0; }")

        def drawn(*words):
            return self.answer("ps", "run", model, "--steps", 0, *words)["totals"]

        self.assertNotEqual(drawn("--seed", 1), drawn("--seed", 2))
        self.assertEqual(drawn("--seed", 1, "--runs", 5), drawn("--seed", 2, "--model-seed", 1))

    def test_trains_from_a_file_to_a_raster(self):
        raster = self.folder / "r.svg"
        spikes = self.write("in.txt", "1101\n")
        run = self.answer(
            "ps", "run", COUNTER, "--spikes", spikes, "--output-neurons", "door,bit{0}", "--raster", raster
        )
        self.assertEqual(run["trains"], {"door": "01101000", "bit{0}": "00010000"})
        self.assertEqual(ET.parse(raster).find(f"{SVG}path").get("d").count("M"), 4)

    def test_the_sorter_sorts(self):
        totals = self.answer("ps", "run", EXAMPLES / "spiking_sorter.pli", "-D", "n=30", "--totals")["totals"]
        expected = sorted(1 + (7 * i * i + 3 * i) % 61 for i in range(1, 31))
        self.assertEqual(
            {row["label"]: row["mean"] for row in totals}, {f"out{{{j}}}": n for j, n in enumerate(expected, 1)}
        )

    def test_options_that_do_not_fit(self):
        for words, text in [
            (("--every", 0), "at least 1"),
            (("--runs", 2, "--plot", self.folder / "p.svg"), "--watch or --sum"),
            (("--sweep", "harvest=0,,1"), "a value is missing"),
            (("--sweep", "harvest=0,1", "--trace"), "not a sweep"),
            (("--raster", self.folder / "r.svg"), "needs a spiking system"),
            (("--policy", "first"), "always choose at random"),
            (("--csv", DEER), "would replace an input"),
        ]:
            with self.subTest(words):
                self.assertIn(text, self.refusal("ps", "run", DEER, "--steps", 1, *words, status=2))


if __name__ == "__main__":
    unittest.main()
