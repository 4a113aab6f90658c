"""`leakworth split` returns the user's own table with one column added."""

import csv
import errno
import gzip
import io
import json
import os
import re
import zipfile
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakworth import read_table
from leakworth.cli import main
from leakworth.data.write import write_table
from leakworth.errors import InputError

ROWS = 40
ROLES = ["--target", "y", "--group", "g"]
PART = "(train|test)"
LINES = [f"{row // 2:03};{'+-'[row % 2]}ve;{row * 37 % 41},5;-{row % 7}%; Zürich " for row in range(ROWS)]
TEXT = "\n".join(["g;y;amount;change;note", *LINES, ""])


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", TEXT, "utf-8"),
        ("a.csv", "\ufeff" + TEXT.replace("\n", "\r\n"), "utf-8"),
        ("a.csv", TEXT.replace("\n", "\r").rstrip("\r"), "cp1252"),
        ("a.txt", "\ufeff" + TEXT.replace(";", "\t"), "utf-16-be"),
        ("a.data", "Visits\n\n" + TEXT.replace(";", "|").replace("\n010", "\n\n010"), "utf-8"),
        ("a.csv.gz", TEXT.replace(" Zürich ", '"two\r\nlines; ""quoted"""'), "utf-8"),
    ],
    ids=["plain", "windows", "old mac", "utf-16", "title", "gzip"],
)
def test_text_comes_back_byte_for_byte(leakworth, name, text, encoding):
    pack, unpack = (gzip.compress, gzip.decompress) if name.endswith(".gz") else (bytes, bytes)
    Path(name).write_bytes(pack(text.encode(encoding)))
    leakworth("split", name, *ROLES)
    written = unpack(Path(output := name.replace("a", "a-split", 1)).read_bytes()).decode(encoding)
    assert re.subn(r"[;|\t](split|train|test)(?=[\r\n]|$)", "", written) == (text, ROWS + 1)
    assert "The split in column split" in leakworth("audit", output, *ROLES, "--fail-on", "critical")


CELL = st.text(" ,;|\t\"\n\r'=+-aé0.", max_size=6)


@given(
    notes=st.lists(st.tuples(CELL, CELL), min_size=10, max_size=20),
    separator=st.sampled_from(",;\t|"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    has_header=st.booleans(),
)
def test_any_cells_come_back_and_a_second_split_replaces_the_first(
    tmp_path_factory, notes, separator, end, quoting, has_header
):
    rows = [["x", "a", "b", "n"]] * has_header + [[f"{at}.5", *note, "1"] for at, note in enumerate(notes)]
    lines = []
    for row in rows:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + end)
    paths = [tmp_path_factory.mktemp("split") / name for name in ("a.csv", "b.csv", "c.csv")]
    paths[0].write_bytes("".join(lines).encode())
    unread = "a,b" if has_header else "column_2,column_3"
    for seed in (0, 1):
        flags = ["--exclude", unread, "--seed", str(seed), "-o", str(paths[seed + 1])]
        flags += ["--column", "column_5"] * (not has_header)
        assert main(["split", str(paths[seed]), *flags]) == 0
        with paths[seed + 1].open(newline="", encoding="utf-8") as file:
            written = list(csv.reader(file, delimiter=separator))
        assert [row[:-1] for row in written] == rows
        assert {row[-1] for row in written[has_header:]} == {"train", "test"}


@pytest.mark.parametrize("output", ["out.csv", "out.tsv", "out.parquet"])
@pytest.mark.parametrize("flags", [[], ["--no-header"]])
def test_a_table_with_no_header_gets_none_and_its_split_is_found(leakworth, output, flags):
    Path("a.csv").write_text("\n".join(LINES))
    flags = [*flags, "--group", "column_1"]
    assert ("looks like data" in leakworth("split", "a.csv", *flags, "-o", output)) == ("--no-header" not in flags)
    report = json.loads(leakworth("audit", output, *flags, "--format", "json", "--fail-on", "critical"))
    assert "was taken for the split" in report["metadata"]["notes"]["layout"]
    assert report["metadata"]["rows"] == ROWS


def test_a_list_gets_a_second_column(leakworth):
    names = [f"scan {number}{', left' * (number % 5 == 1)}.png" for number in range(ROWS)]
    with zipfile.ZipFile("ids.zip", "w") as archive:
        archive.writestr("ids.txt", "\n".join(names))
    assert "no id in column_1 repeats" in leakworth("split", "ids.zip", "--group", "column_1")
    assert read_table("ids-split.txt", header=False)["column_1"].tolist() == names


def test_parquet_keeps_its_schema_and_converts_without_loss(leakworth):
    columns = {
        "id": [None, *range(2**60 + 1, 2**60 + ROWS)],
        "key": pa.array([bytes([255, row] * 8) for row in range(ROWS)], pa.binary(16)),
        "vector": [[row] * 1001 for row in range(ROWS)],
        "price": [Decimal(row) / 100 for row in range(ROWS)],
        "note": ["=1+1", "+ve", "-2+3", "@SUM(A1)", " -3% "] * (ROWS // 5),
    }
    pq.write_table(table := pa.table(columns, metadata={"made": "here"}), "a.parquet", compression="zstd")
    table = pq.read_table("a.parquet")
    leakworth("split", "a.parquet")
    assert pq.read_table("a-split.parquet").drop_columns("split").equals(table, check_metadata=True)
    leakworth("split", "a.parquet", "-o", "a.csv")
    text = pd.read_csv("a.csv", dtype=str)
    assert list(map(int, text["id"][1:])) == columns["id"][1:]
    assert list(map(json.loads, text["vector"])) == columns["vector"]
    assert text["note"][:5].tolist() == ["'=1+1", "+ve", "'-2+3", "'@SUM(A1)", " -3% "]
    assert read_table("a.csv")["note"].tolist() == [note.strip() for note in columns["note"]]


def test_text_becomes_parquet_with_its_numbers_as_numbers(leakworth):
    Path("a.csv").write_text(
        "g;y;amount;change;note;n;cost\n" + "".join(f"{line};{at or ''};1.234 €\n" for at, line in enumerate(LINES))
    )
    leakworth("split", "a.csv", *ROLES, "-o", "a.parquet")
    row = pq.read_table("a.parquet").drop_columns("split").to_pylist()[1]
    assert row == {"g": "000", "y": "-ve", "amount": 37.5, "change": "-1%", "note": " Zürich ", "n": 1, "cost": 1234}
    assert type(row["n"]) is int


def test_json_lines_keep_their_lines(leakworth):
    text = "".join(f'{{"g": {row // 2}, "x": {row}.10, "more": {{"é": [1e3]}}}}\r\n' for row in range(ROWS)).encode()
    Path("a.jsonl").write_bytes(text)
    leakworth("split", "a.jsonl", "--group", "g")
    assert re.subn(f', "split": "{PART}"'.encode(), b"", Path("a-split.jsonl").read_bytes()) == (text, ROWS)
    leakworth("split", "a-split.jsonl", "--group", "g", "-o", "b.jsonl")
    assert read_table("b.jsonl").equals(read_table("a-split.jsonl"))


def test_a_workbook_keeps_its_cells_and_their_formats(leakworth):
    book = openpyxl.Workbook()
    rows = [("g", "x", "day", "y")]
    rows += [(f"{row // 2:03}", row + 0.125, datetime(2024, 1, 1 + row % 9), "+ve") for row in range(ROWS)]
    for row in rows:
        book.active.append(row)
    book.active["B2"].number_format = "0.0%"
    book.save("a.xlsx")
    leakworth("split", "a.xlsx", "--group", "g")
    sheet = openpyxl.load_workbook("a-split.xlsx").active
    assert [row[:-1] for row in sheet.values] == rows
    assert (sheet["E1"].value, sheet["B2"].number_format) == ("split", "0.0%")
    leakworth("split", "a.xlsx", "--group", "g", "-o", "a.parquet")
    assert [tuple(row.values())[:-1] for row in pq.read_table("a.parquet").to_pylist()] == rows[1:]


def test_apostrophes_that_were_written_before_labels_are_still_taken_off(tmp_path):
    (tmp_path / "a.csv").write_text("y,n\n'+ve,'-3%\n'-ve,'-4%\n")
    assert read_table(tmp_path / "a.csv").to_dict("list") == {"y": ["+ve", "-ve"], "n": [-3, -4]}


def test_a_full_disk_leaves_nothing_and_the_retry_works(leakworth, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    Path("a.csv").write_text(TEXT, encoding="utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "a-split.csv was not written: No space" in leakworth("split", "a.csv", *ROLES, expect=2)
    assert list(Path().iterdir()) == [Path("a.csv")]
    leakworth("split", "a.csv", *ROLES)


def test_a_file_that_appears_meanwhile_is_not_overwritten(tmp_path):
    (path := tmp_path / "a.csv").write_text("mine")
    with pytest.raises(InputError, match="never overwritten"):
        write_table(pd.DataFrame({"a": [1]}), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("mine", [path])
