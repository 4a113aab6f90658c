"""From a file to a frame of cells: find the format, the separator and the header."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from leakworth.errors import InputError, listing

MAX_BYTES = 4 << 30
MAX_COLUMNS = 100_000
SEPARATORS = ",;\t| "
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of preference
HEAD_ROWS = 60
FORMULA = r"[=+@\t\r-]"  # a spreadsheet runs a cell that starts with one of these
NUMBER = r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?"


def read_cells(path: Path) -> pd.DataFrame:
    """A table's cells, indexed by the row numbers that a spreadsheet shows.

    Cells are stripped text, with empty ones missing; Parquet keeps its types. The format is told
    from the content, since downloads often have no extension.
    """
    try:
        content = _content(path)
        if content.startswith(b"PAR1"):
            cells = _parquet(content)
        elif content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            cells = _workbook(content)
        else:
            cells = _delimited(content)
        if cells.empty:
            raise InputError("the table has no rows below its header")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from None
    except (InputError, pa.ArrowException, EOFError, zlib.error, csv.Error) as error:
        raise InputError(f"{path}: {error}.") from None
    return cells


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        too_large = path.stat().st_size > MAX_BYTES
        content = io.BytesIO()
        while not too_large and (chunk := stream.read(1 << 24)):
            too_large = content.tell() + content.write(chunk) > MAX_BYTES
    if too_large:
        raise InputError(f"the table is larger than the limit of {MAX_BYTES >> 30} GiB")
    return content.getvalue()


def _parquet(content: bytes) -> pd.DataFrame:
    return numbered(pd.read_parquet(io.BytesIO(content)))


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A typed frame with its rows numbered from 1, and any named index as a column."""
    frame = frame.reset_index(drop=not any(frame.index.names))
    return frame.set_axis(_names([str(name) for name in frame.columns]), axis=1).set_axis(frame.index + 1)


def _workbook(content: bytes) -> pd.DataFrame:
    from python_calamine import CalamineError

    try:
        book = pd.read_excel(
            io.BytesIO(content), sheet_name=None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except CalamineError as error:
        raise InputError(f"this is an archive or a damaged workbook, not a table ({error})") from None
    sheets = {name: sheet for name, sheet in book.items() if len(sheet) > 1 and sheet.shape[1] > 1}
    if len(sheets) != 1:
        raise InputError(
            f"{len(sheets)} of its sheets ({listing(map(repr, book))}) hold a table. "
            "Save the one that you mean as a file of its own"
        )
    (sheet,) = sheets.values()
    header = _header_position(sheet.head(HEAD_ROWS).to_numpy().tolist())
    return _body(sheet.iloc[header:].set_axis(sheet.index[header:] + 1))


def _delimited(content: bytes) -> pd.DataFrame:
    readings = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=10, enable_fallback=False)
    if not readings:
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8")
    text = str(min(readings, key=lambda reading: ENCODINGS.index(reading.encoding)))
    del readings
    lines = [line[0] for line in islice(re.finditer(r"[^\r\n]*(\r\n|\r|\n)|[^\r\n]+", text), HEAD_ROWS)]
    separator = _separator(lines)
    if separator != " " and re.search(f'{re.escape(separator)} +"', "".join(lines)):
        text = re.sub(f'({re.escape(separator)}) +"', r'\1"', text)  # Arrow only sees a quote that opens a cell

    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    head = [(record, reader.line_num) for record in reader]
    header = _header_position([record for record, _ in head])
    names = [str(position) for position in range(len(head[header][0]))]
    ragged: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "error" if row.text.strip(f"{separator} \t") else "skip"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=head[header - 1][1] if header else 0,
                use_threads=False,  # row numbers are only known in order
                block_size=1 << 24,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise
        row = ragged[-1]
        raise InputError(
            f"row {row.number} has {row.actual_columns} cells where the header has {row.expected_columns} "
            f"({row.text[:60]!r}). Correct or remove that row"
        ) from None
    rows = pd.RangeIndex(header + 1, header + 1 + len(table) + len(ragged))
    return _body(table.to_pandas().set_axis(rows.difference([row.number for row in ragged])))


def _separator(lines: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        widths = Counter(len(record) for record in csv.reader(lines, delimiter=separator) if len(record) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    best = max(SEPARATORS[:-1], key=regularity)
    return best if 2 * regularity(best)[0] >= regularity(" ")[0] else " "


def _header_position(records: list[list[str]]) -> int:
    """The first row about as full as the table's usual row; those above it are titles."""
    filled = [sum(bool(cell.strip()) for cell in record) for record in records]
    if not any(filled):
        raise InputError("the file is empty")
    usual = sorted(count for count in filled if count)[sum(map(bool, filled)) // 2]
    widths = Counter(len(record) for record, count in zip(records, filled, strict=True) if count)
    width = max(widths, key=lambda candidate: (widths[candidate], candidate))
    # An exported index leaves one header cell empty.
    full = [at for at, count in enumerate(filled) if count >= max(usual - 1, min(usual, 2))]
    header = next((at for at in full if len(records[at]) >= width), full[0])
    if full[0] < header and _looks_like_data(records[header]):
        return full[0]  # the header is the short row, which the parser will name
    return header


def _looks_like_data(record: list[str]) -> bool:
    return any(re.fullmatch(NUMBER, cell.strip()) for cell in record)


def _body(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows below the first, named by it, without empty rows and nameless empty columns."""
    header = [re.sub(f"^'({FORMULA})", r"\1", str(cell).strip()) for cell in rows.iloc[0]]
    columns = {}
    for name, given, (_, cells) in zip(_names(header), header, rows.iloc[1:].items(), strict=True):
        cells = cells.astype("str").str.strip()
        if cells.str.startswith("'").any():
            cells = cells.str.replace(f"^'({FORMULA})", r"\1", regex=True)
        empty = cells == ""
        if given or not empty.all():
            columns[name] = cells.mask(empty) if empty.any() else cells
    body = pd.DataFrame(columns, copy=False)
    blank = body.isna().all(axis=1)
    return body[~blank] if blank.any() else body


def _names(header: list[str]) -> list[str]:
    if len(header) > MAX_COLUMNS:
        raise InputError(f"the table has {len(header):,} columns; the limit is {MAX_COLUMNS:,}")
    names = [name or f"Unnamed: {position}" for position, name in enumerate(header)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"the header names {listing(map(repr, repeated))} more than once. Rename the columns")
    return names
