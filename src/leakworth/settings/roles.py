"""The settings that say what each column of a table is for."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from leakworth.errors import InputError
from leakworth.settings.base import OneOrMore, Settings

IMAGE, LABEL, PART = "image", "label", "split"  # the columns of a table that is made from image folders


def check_pattern(pattern: str | None) -> str | None:
    try:
        re.compile(pattern or "")
    except re.error as error:
        raise InputError(f"{pattern!r} is not a regular expression: {error}.") from None
    return pattern


class Group(Settings):
    """A column of entity ids, or the part of a column that a regular expression picks out."""

    column: str
    pattern: Annotated[str | None, AfterValidator(check_pattern)] = Field(
        None, description="Its first parenthesis, or its whole match, is the id."
    )

    short_for = "column"


class Roles(Settings):
    """Which columns are the target, the groups and the features, and which rows take part."""

    target: str = Field(description="What is predicted.")
    task: Literal["auto", "classification", "regression"] = "auto"
    positive: str | None = Field(None, description="The class that precision, recall and AUC are about.")
    group: OneOrMore[Group] = Field([], description="The entity that rows share; a list for nested levels.")
    time: OneOrMore[str] = Field([], description="One column or several; `@row` is the order of the rows.")
    embargo: str | None = Field(None, description="The gap to leave before the test rows, such as `7 days`.")
    entity: str | None = Field(None, description="Names each series of a panel whose own future is forecast.")
    split: str | None = Field(None, description="The column that holds your own train/test split.")
    features: OneOrMore[str] = Field([], description="The only columns that models may see.")
    exclude: OneOrMore[str] = Field([], description="Columns that models may not see.")
    suspect: OneOrMore[str] = Field([], description="Columns that may leak. Each is withheld and priced.")
    trusted: OneOrMore[str] = Field([], description="Columns to keep although they look like leaks.")
    categorical: OneOrMore[str] = Field([], description="Columns whose numbers are codes.")
    where: dict[str, OneOrMore[str]] = Field({}, description="Keep the rows with one of these values.")
    incomplete_rows: Literal["refuse", "drop"] = Field("refuse", description="Rows with no target, group or time.")
