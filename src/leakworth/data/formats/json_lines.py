"""JSON Lines: one object to a line."""

import json
import re
from typing import Any

import pandas as pd

from leakworth.data.formats.delimited import decode
from leakworth.data.formats.file import TableFile, column_names
from leakworth.data.formats.values import value_column
from leakworth.errors import InputError

# Perhaps after a byte-order mark; UTF-16 has a zero byte beside each of these characters.
OPENING = re.compile(rb'(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*(\[[\s\0]*)?\{[\s\0]*"')


class JsonLines(TableFile):
    endings = (".jsonl", ".ndjson", ".json")

    def __init__(self, content: bytes) -> None:
        text, self._mark, self._encoding = decode(content)
        self._lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", text)  # `splitlines` would also cut inside strings
        self._objects = {at: _parse(line, at) for at, line in enumerate(self._lines, 1) if line.strip()}
        keys = list(dict.fromkeys(key for each in self._objects.values() for key in each))
        self._keys = dict(zip(column_names(keys), keys, strict=True))
        columns = {name: value_column(self._values(name)) for name in self._keys}
        self.cells = pd.DataFrame(columns).set_axis(list(self._objects))

    def verbatim(self) -> pd.DataFrame:
        return pd.DataFrame(
            {name: pd.Series(self._values(name), self.cells.index, object) for name in self.cells}
        ).convert_dtypes()

    def with_column(self, name: str, values: list[str]) -> bytes:
        lines = self._lines.copy()
        for (number, old), value in zip(self._objects.items(), values, strict=True):
            line = lines[number - 1]
            end = line.rindex("}")
            comma, colon = (", ", ": ") if re.match(r'\s*\{\s*"[^"]*": ', line) else (",", ":")
            if name in old or not old:
                written = json.dumps(old | {name: value}, ensure_ascii=line.isascii(), separators=(comma, colon))
                lines[number - 1] = written + line[end + 1 :]
            else:
                lines[number - 1] = f"{line[:end]}{comma}{json.dumps(name)}{colon}{json.dumps(value)}{line[end:]}"
        return self._mark + "".join(lines).encode(self._encoding)

    def _values(self, name: str) -> list[Any]:
        return [each.get(self._keys[name]) for each in self._objects.values()]


def _parse(line: str, number: int) -> dict[str, Any]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        value, cause = None, f" ({getattr(error, 'msg', error)})"
    else:
        cause = ""
    if not isinstance(value, dict):
        raise InputError(f"line {number} is not one JSON object{cause}. Save the table with one object to a line")
    return value
