"""The settings that say what each column of a table is for."""

import re
from typing import Literal

from pydantic import Field, field_validator

from leakworth.settings import OneOrMore, Settings


class Group(Settings):
    """A column of entity ids, or the part of a column that a regular expression picks out."""

    column: str
    pattern: str | None = Field(None, description="Its first parenthesis, or its whole match, is the id.")

    short_for = "column"

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"{pattern!r} is not a regular expression: {error}.") from None
        return pattern


class Roles(Settings):
    """Which columns are the target, the groups and the features, and which rows take part."""

    target: str
    group: OneOrMore[Group] = Field([], description="The entity that rows share; a list for nested levels.")
    time: OneOrMore[str] = []
    split: str | None = Field(None, description="The column that holds your own train/test split.")
    features: OneOrMore[str] = Field([], description="The only columns that models may see.")
    exclude: OneOrMore[str] = Field([], description="Columns that models may not see.")
    categorical: OneOrMore[str] = Field([], description="Columns whose numbers are codes.")
    where: dict[str, OneOrMore[str]] = Field({}, description="Keep the rows with one of these values.")
    incomplete_rows: Literal["refuse", "drop"] = Field("refuse", description="Rows with no target or group.")
