"""Parquet, whose columns keep their types."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from leakworth.data.formats.file import TableFile, numbered
from leakworth.data.formats.values import floats_if_exact
from leakworth.data.text import spelt


class Parquet(TableFile):
    endings = (".parquet", ".pq")

    def __init__(self, content: bytes) -> None:
        self._file = pq.ParquetFile(pa.BufferReader(content))
        table = self._file.read()
        # Pandas rounds integers beside a null to floats, in lists too, and cannot read back all of its Arrow types.
        own = {
            name: column
            for name, column in zip(table.column_names, table.columns, strict=True)
            if pa.types.is_nested(column.type) or (pa.types.is_integer(column.type) and column.null_count)
        }
        described = (table.schema.pandas_metadata or {}).get("columns", [])
        backed = [column["field_name"] for column in described if column["numpy_type"].endswith("[pyarrow]")]
        self._exact = numbered(_without_pandas_types(table, [*own, *backed]).to_pandas())
        for name in self._exact.columns.intersection(list(own)):
            self._exact[name] = _exactly(own[name]).array
        self.cells = self._exact.copy(deep=False)
        for name in self._exact.columns.intersection(list(own)):
            self.cells[name] = floats_if_exact(self._exact[name])

    def verbatim(self) -> pd.DataFrame:
        return self._exact

    def with_column(self, name: str, values: list[str]) -> bytes:
        table, column = _without_pandas_types(self._file.read(), [name]), pa.array(values, pa.string())
        if name in table.column_names:
            table = table.set_column(table.column_names.index(name), name, column)
        else:
            table = table.append_column(name, column)
        codec = self._file.metadata.row_group(0).column(0).compression
        pq.write_table(table, sink := pa.BufferOutputStream(), compression=codec.replace("UNCOMPRESSED", "NONE"))
        return sink.getvalue().to_pybytes()


def _exactly(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_nested(column.type):
        return spelt(pd.Series(column.to_pylist(), dtype=object))
    kind = pd.UInt64Dtype() if column.type == pa.uint64() else pd.Int64Dtype()
    return column.to_pandas(types_mapper=lambda _: kind)


def _without_pandas_types(table: pa.Table, names: list[str]) -> pa.Table:
    """So that pandas does not expect those columns to have the types that it wrote."""
    if not (about := table.schema.pandas_metadata):
        return table
    plain = {"pandas_type": "object", "numpy_type": "object", "metadata": None}
    columns = [column | plain if column.get("field_name") in names else column for column in about["columns"]]
    if columns == about["columns"]:
        return table
    return table.replace_schema_metadata(table.schema.metadata | {b"pandas": json.dumps(about | {"columns": columns})})
