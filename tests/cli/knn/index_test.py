"""gpualgo knn as an index: radius search, names, conditions, changing a saved model, and benchmark files."""

import ast
import gzip
import random
import struct
import unittest

from command import CommandTest

SHOPS = "sku,shop,x,y\nfig,north,0,0.5\nyam,south,3,4.5\noat,south,6,8.5\nrye,north,0,1.5\n"
CODES = {"fvecs": "f", "bvecs": "B", "ivecs": "i", "fbin": "f", "u8bin": "B", "i8bin": "b", "ibin": "i"}


def vectors(extension, rows):
    packed = [struct.pack(f"<{len(row)}{CODES[extension]}", *row) for row in rows]
    if extension.endswith("bin"):
        return struct.pack("<2I", len(rows), len(rows[0])) + b"".join(packed)
    return b"".join(struct.pack("<i", len(row)) + values for row, values in zip(rows, packed, strict=True))


class KnnIndexTest(CommandTest):
    def fails(self, status, cause, *words):
        self.assertIn(cause, self.refusal(*words, status=status))

    def test_a_radius_with_names_and_conditions(self):
        words = ["knn", "neighbors", self.write("shops.csv", SHOPS), "--id", "sku", "--radius", 5]
        self.assertEqual(self.answer(*words, "--skip", "shop", "--count")["counts"], [2, 3, 1, 2])
        self.assertEqual(self.text(*words, "--where", "shop=south"), "query\trow\tdistance\nyam\toat\t5\noat\tyam\t5\n")
        got = self.answer(*words, "--where", "shop=north")["neighbors"]
        self.assertEqual(got[:3], [{"query": "fig", "rows": [3], "names": ["rye"], "distances": [1]}, None, None])

    def test_a_title_may_hold_commas(self):
        shops = self.write("shops.csv", SHOPS.replace("shop", '"shop, by x,y"'))
        words = ["knn", "neighbors", shops, "--id", "sku", "--k", 1, "--where", "shop, by x,y=south"]
        self.assertEqual(self.text(*words, "--where", "sku=yam", "--query", shops).count("\tyam\t"), 4)
        got = self.answer("knn", "neighbors", shops, "--k", 1, "--skip", "sku,Shop, by x,y,x")
        self.assertEqual(got["feature_names"], ["y"])

    def test_a_model_comes_on_standard_input(self):
        model = self.folder / "index"
        self.text("knn", "fit", self.write("shops.csv", SHOPS), "--skip", "sku", "--label", "shop", "-o", model)
        wanted = self.text("knn", "neighbors", model, "--k", 2)
        self.assertEqual(self.text("knn", "neighbors", "-", "--k", 2, stdin=model.read_bytes()), wanted)
        self.assertEqual(
            self.text("knn", "neighbors", "-", "--k", 2, "--skip", "sku,shop", stdin=SHOPS.encode()), wanted
        )

    def test_added_classes_are_matched_in_any_letter_case(self):
        model = self.folder / "model"
        for fitted, added, wanted in (
            ("a b", "A B c", "a b c"),
            ("fig yam", "FIG Oat oat", "fig yam Oat"),
            ("A a b", "a B", "A a b B"),
        ):
            first, more = (
                self.write(name, "x,label\n" + "".join(f"{i}.5,{kind}\n" for i, kind in enumerate(kinds.split())))
                for name, kinds in (("first.csv", fitted), ("more.csv", added))
            )
            self.text("knn", "fit", first, "-o", model)
            self.answer("knn", "add", model, more)
            self.assertEqual(self.answer("knn", "predict", model, more, "--k", 1)["classes"], wanted.split())

    def test_a_saved_index_is_changed(self):
        model, query = self.folder / "index", self.write("query.csv", "y,x\n8.5,6\n")
        self.text(
            "knn",
            "fit",
            self.write("shops.csv", SHOPS),
            "--no-label",
            "--id",
            "sku",
            "--attributes",
            "shop",
            "-o",
            model,
        )
        added = self.answer("knn", "add", model, self.write("more.csv", "x,y,shop,sku\n6,9.5,north,pea\n"))
        self.assertEqual((added["rows"], added["added"]), (5, 1))
        self.assertEqual(self.answer("knn", "remove", model, self.write("gone", "oat\r\n\n  \nfig\r\n"))["removed"], 2)
        self.assertNotIn(b"oat", model.read_bytes())
        words = ["knn", "neighbors", model, "--query", query, "--k", 1]
        self.assertEqual(self.answer(*words)["neighbors"], [{"rows": [4], "names": ["pea"], "distances": [1]}])
        self.assertEqual(self.answer(*words, "--where", "shop=south")["neighbors"][0]["names"], ["yam"])
        before = model.read_bytes()
        self.fails(
            1, 'gone:2: the model has no row named "elm"', "knn", "remove", model, self.write("gone", "yam\nelm\n")
        )
        self.fails(1, "no labels", "knn", "predict", model, query)
        self.fails(2, "fitted with", *words, "--metric", "cosine")
        self.assertEqual(model.read_bytes(), before)

    def test_lists_of_rows_as_users_save_them(self):
        named, numbered, copy = self.folder / "named", self.folder / "numbered", self.folder / "copy"
        data = self.write("in.csv", 'sku,x\n"a,b",0.5\n=c,1.5\ncaf\u00e9,2.5\nrest,3.5\n')
        self.text("knn", "fit", data, "--no-label", "--id", "sku", "-o", named)
        self.text("knn", "fit", data, "--no-label", "--skip", "sku", "-o", numbered)
        names = "a,b\n=c\ncaf\u00e9\n"
        for model, contents, *options in [
            (named, '\ufeffSKU\r"a,b"\r"\'=c"\r caf\u00e9 \r'.encode()),
            (named, gzip.compress(names.encode())),
            (named, names.encode("utf-16"), "--encoding", "UTF-16"),
            (numbered, b"row\n0\n1.0\n2.000000000000000000e+00\n"),
        ]:
            self.text("knn", "remove", model, "-", "-o", copy, *options, stdin=contents)
            found = self.answer("knn", "neighbors", copy, "--query", data, "--k", 1)["neighbors"]
            self.assertEqual(found[0]["rows"], [3])
        self.fails(1, "gone:2: ", "knn", "remove", named, self.write("gone", "rest\nsku\n"))
        self.fails(1, "gone:1: the model's rows have no names", "knn", "remove", numbered, self.write("gone", "4\n"))

    def test_names_and_attributes_are_found_in_any_letter_case(self):
        model, shops = self.folder / "model", self.write("shops.csv", SHOPS)
        self.text("knn", "fit", shops, "--no-label", "--id", "sku", "--attributes", "shop", "-o", model)
        more = self.write("more.csv", "Y;X;SHOP;Sku\n1,5;2,5;east;pea\n")
        self.text("knn", "add", model, more)
        found = self.text("knn", "neighbors", model, "--where", "shop = east", "--query", more, "--k", 1)
        self.assertEqual(found, "query\trow\tdistance\npea\tpea\t0\n")
        self.fails(1, "no rows", "knn", "add", model, self.write("none.csv", "sku,shop,x,y\n"))

    def test_vectors_need_their_extension(self):
        self.fails(1, "needs its extension", "knn", "neighbors", self.write("rows.bin", vectors("bvecs", [[1, 2]] * 9)))

    def test_a_condition_on_the_label_keeps_the_other_features(self):
        for table in (
            "x,color,kind\n0.5,red,a\n0.5,blue,a\n9.5,red,b\n8.5,red,b\n",
            "x,class,color\n0.5,a,red\n0.5,a,blue\n9.5,b,red\n8.5,b,red\n",
        ):
            condition = "KIND=a" if "kind" in table else "class=a"
            got = self.answer("knn", "neighbors", self.write("in.csv", table), "--where", condition, "--k", 1)
            self.assertEqual((got["feature_names"], got["neighbors"][0]["distances"]), (["x", "color"], [1]))

    def test_a_saved_model_refuses_other_settings(self):
        model = self.folder / "model"
        data = self.write("line.csv", "x,kind\n0,a\n3,b\n7,b\n")
        self.text("knn", "fit", data, "--metric", "manhattan", "--scale", "min-max", "-o", model)
        words = ["knn", "neighbors", model, "--k", 1]
        self.assertEqual(self.text(*words, "--metric", "manhattan", "--scale", "min-max"), self.text(*words))
        for option in (("--metric", "euclidean"), ("--scale", "none"), ("--label", "x")):
            self.fails(2, "fitted with", *words, *option)
        self.fails(1, 'choose "kind"', *words, "--where", "sort=b")

    def test_a_saved_model_numbers_rows_as_their_file_does(self):
        model, copy = self.folder / "model", self.folder / "copy"
        self.text("knn", "fit", self.write("line.csv", "x,kind\n0,a\n1,\n3,b\n7,b\n"), "-o", model)
        self.text("knn", "remove", model, self.write("gone", "2\n"), "-o", copy)
        self.assertEqual(self.text("knn", "neighbors", copy, "--k", 1), "query\trow\tdistance\n0\t3\t7\n3\t0\t7\n")
        self.fails(1, "gone:2: ", "knn", "remove", model, self.write("gone", "0\n2.5\n"))

    def test_each_kind_of_output(self):
        def written(name, *words):
            data = self.write("line.csv", "x,y\n0.5,0.5\n?,0.5\n1.5,0.5\n4.5,0.5\n")
            self.text("knn", "neighbors", data, "--missing", "drop", "-o", self.folder / name, *words)
            return (self.folder / name).read_bytes()

        lists = [[2, 3], [-1, -1], [0, 3], [2, 0]]
        self.assertEqual(written("out.ivecs", "--k", 2), vectors("ivecs", lists))
        self.assertEqual(written("out.ibin", "--k", 2), vectors("ibin", lists))
        array = written("out.npy", "--k", 2)
        self.assertEqual(ast.literal_eval(array[10:128].decode())["shape"], (4, 2))
        self.assertEqual(struct.unpack("<8q", array[128:]), (2, 3, -1, -1, 0, 3, 2, 0))
        self.assertEqual(written("out.ivecs", "--radius", 1), vectors("ivecs", [[2], [], [0], []]))
        self.assertEqual(written("out.csv", "--radius", 1), b"query,row,distance\n0,2,1\n2,0,1\n")
        self.assertEqual(written("out.mtx", "--radius", 1).splitlines()[1:], [b"4 4 2", b"1 3 1", b"3 1 1"])

    def test_options_that_do_not_go_together(self):
        words = ["knn", "neighbors", self.write("shops.csv", SHOPS)]
        self.fails(2, "--k", *words, "--radius", 1, "--k", 2)
        self.fails(2, "--radius", *words, "--count")
        self.fails(2, "COLUMN=VALUE", *words, "--where", "shop")
        self.fails(2, "differ in length", *words, "--radius", 1, "-o", self.folder / "out.npy")
        self.fails(2, ".ivecs", *words, "-o", self.folder / "out.txt")

    def test_ground_truth_under_a_memory_limit(self):
        draw = random.Random(1)
        rows = [[draw.randrange(128) for _ in range(16)] for _ in range(6000)]
        squares = [[sum((a - b) ** 2 for a, b in zip(query, row, strict=True)) for row in rows] for query in rows[:4]]
        wanted = vectors("ivecs", [sorted(range(len(rows)), key=each.__getitem__)[:5] for each in squares])
        out = self.folder / "truth.ivecs"
        for extension in CODES:
            contents, queries = (
                vectors(extension, rows),
                self.write(f"queries.{extension}", vectors(extension, rows[:4])),
            )
            for name, data in ((f"base.{extension}", contents), (f"base.{extension}.gz", gzip.compress(contents, 1))):
                # With table-bytes this low, the rows cannot be read whole.
                tenth = len(contents) // 10
                for limits in ([], ["--memory-limit", tenth, "--limit", f"table-bytes={tenth}"]):
                    with self.subTest(name=name, limits=limits):
                        out.unlink(missing_ok=True)
                        self.text("knn", "neighbors", self.write(name, data), "--query", queries, "-o", out, *limits)
                        self.assertEqual(out.read_bytes(), wanted)

    def test_an_array_of_float16_is_saved_as_it_is(self):
        header = b"{'descr': '<f2', 'fortran_order': False, 'shape': (1000, 1)}"
        rows = struct.pack("<1000e", *(i / 2 for i in range(1000)))
        array = self.write("rows.npy", b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + rows)
        self.text("knn", "fit", array, "--no-label", "-o", self.folder / "index")
        self.assertIn(rows, (self.folder / "index").read_bytes())
        self.assertEqual(
            self.answer("knn", "neighbors", self.folder / "index", "--k", 1)["neighbors"][9]["distances"], [0.5]
        )

    def test_a_search_in_shards_refuses_what_a_whole_search_does(self):
        whole = vectors("bvecs", [[1] * 16] * 6000)
        options = ["--query", self.write("q.bvecs", whole[:20]), "--memory-limit", len(whole) // 2]
        self.fails(1, "ends inside a vector", "knn", "neighbors", self.write("cut.bvecs", whole[:-3]), *options)
        self.fails(1, "every column", "knn", "neighbors", self.write("all.bvecs", whole), "--skip", 1, *options)

    def test_damaged_files_of_vectors(self):
        whole = vectors("u8bin", [[1, 2], [3, 4]])
        for name, data, cause in (
            ("a.u8bin", whole[:5], "its header"),
            ("a.u8bin", whole[:-1], "3 bytes follow"),
            ("a.fbin", whole, "take 16 bytes"),
            ("a.u8bin.gz", gzip.compress(whole[:-2]), "after 1 of the 2"),
            ("a.u8bin.gz", gzip.compress(whole + b"x"), "goes on"),
            ("a.bvecs", vectors("bvecs", [[1, 2], [3, 4, 5]]), "byte 6: this vector has 3"),
        ):
            self.fails(1, cause, "knn", "neighbors", self.write(name, data), "--k", 1)


if __name__ == "__main__":
    unittest.main()
