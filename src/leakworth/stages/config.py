"""The workflow's config: named studies, checked before any job runs."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from leakworth.errors import InputError
from leakworth.settings.base import Settings, explain
from leakworth.settings.model import NAME_PATTERN
from leakworth.settings.sources import Source
from leakworth.settings.study import StudySettings

RESERVED_NAMES = {"benchmarks", "calibration", "figures", "logs", "sources", "tables", "weights"}


def _names_its_data(study: StudySettings) -> StudySettings:
    """What Python may hand over as arrays, a config has to name."""
    if not study.table and not study.images:
        raise ValueError("A study needs a `table`, or `images` in subfolders.")
    if study.table and study.target is None:
        raise ValueError("A study with a table needs a `target`.")
    if study.images and not study.images.sources:
        raise ValueError("`images` needs `sources`.")
    return study


class Config(Settings):
    """The leakworth workflow's config."""

    studies: dict[
        Annotated[str, Field(pattern=NAME_PATTERN)], Annotated[StudySettings, AfterValidator(_names_its_data)]
    ] = Field(min_length=1)
    dose_response: bool = Field(False, description="Add the dose-response table to the results.")
    calibration_cohorts: int = Field(300, ge=2, description="Simulated cohorts in each cell of the calibration.")

    @model_validator(mode="after")
    def _names_do_not_clash(self) -> Self:
        if taken := RESERVED_NAMES & set(self.studies):
            raise ValueError(f"{min(taken)!r} is used by the workflow. Give the study another name.")
        downloads: dict[str, Source] = {}
        for source in self.sources.values():
            if source.is_url and downloads.setdefault(str(source.path).lower(), source) != source:
                raise ValueError(f"Two downloads would be saved as {source.path}. Give one another `name`.")
        return self

    @property
    def sources(self) -> dict[str, Source]:
        return {source.key: source for study in self.studies.values() for source in study.sources}


def parse_config(given: Any, origin: str) -> Config:
    """The checked config, or an error that lists every problem with its place."""
    try:
        return Config.model_validate(given)
    except ValidationError as error:
        raise InputError(f"Invalid config in {origin}:\n{explain(error)}\nconfig/README.md lists every key.") from None
