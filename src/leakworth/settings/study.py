"""The workflow's config: named studies, checked before any job runs."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from leakworth.data.functions import REFERENCE
from leakworth.errors import InputError
from leakworth.settings.base import OneOrMore, Settings, explain
from leakworth.settings.design import Design
from leakworth.settings.model import NAME_PATTERN, Model, Recipe
from leakworth.settings.roles import IMAGE, LABEL, Roles
from leakworth.settings.sources import Source

RESERVED_NAMES = {"benchmarks", "calibration", "figures", "logs", "sources", "tables", "weights"}


class Table(Settings):
    """A table in a file, or the DataFrame that a loader function returns."""

    source: str | None = None
    md5: str | None = None
    sha256: str | None = None
    name: str | None = None
    loader: str | None = Field(None, pattern=REFERENCE, description="`module:function` or `file.py:function`.")
    params: dict[str, Any] = Field({}, description="Keyword arguments for the loader.")

    short_for = "source"

    @model_validator(mode="after")
    def _is_somewhere(self) -> Self:
        if self.file is None and self.loader is None:
            raise ValueError("A table needs a `source` or a `loader`.")
        return self

    @property
    def file(self) -> Source | None:
        return None if self.source is None else Source(**self.model_dump(exclude={"loader", "params"}))


class Images(Settings):
    """The zips or folders that hold the images, and the column that names each row's."""

    column: str = IMAGE
    sources: Annotated[OneOrMore[Source], Field(min_length=1)]
    size: int = Field(64, ge=32, le=1024, description="The side of the square that images are resized to.")
    duplicates: Literal["merge", "compare", "ignore"] = Field(
        "merge", description="Whether matched images join the groups, are priced beside them, or are not looked for."
    )


class Study(Roles, Design):
    """A data set and a question about it."""

    table: Table | None = Field(None, description="The samples, one to a row.")
    target: str = Field(LABEL, description="What is predicted.")
    images: Images | None = Field(None, description="The zips or folders of images.")
    array: Source | None = Field(None, description="An .npy file with one row of further features per table row.")
    feature_function: str | None = Field(None, pattern=REFERENCE, description="Builds features from the table.")
    known_after: dict[str, str] = Field({}, description="Columns that are known only after a delay.")
    screen: bool = Field(True, description="Whether to look for copies and for columns that give the target away.")
    description: str = Field("", description="Shown under the study's heading.")
    models: Annotated[OneOrMore[Model], Field(min_length=1)] = Field(
        [Model(model="linear"), Model(model="forest")],
        description="linear, forest, nearest, cnn, resnet18 or your own.",
    )
    seeds: Annotated[OneOrMore[Annotated[int, Field(ge=0)]], Field(min_length=1)] = Field(
        [0, 1, 2], description="More seeds narrow the interval a little."
    )
    metrics: OneOrMore[str] = Field([], description="The first gives the verdict. By default they follow the task.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        problems = {
            "A study needs a `table`, or `images` in subfolders.": not self.table and not self.images,
            "A study with a table needs a `target`.": self.table and "target" not in self.model_fields_set,
            "A seed is listed twice, which would make the interval too narrow.": len(set(self.seeds)) < len(self.seeds),
            "A `feature_function` needs one `time` column.": self.feature_function and len(self.time) != 1,
            "`known_after` is about the inputs of a `feature_function`.": self.known_after
            and not self.feature_function,
            "`array` and `feature_function` cannot be combined.": self.array and self.feature_function,
        }
        for model in self.models:
            problems[f"{model.label} needs `images`."] = model.needs_images and not self.images
        if found := [problem for problem, is_there in problems.items() if is_there]:
            raise ValueError(" ".join(found))
        if len(self.variants) < sum(len(self._sweep(model)[0]) for model in self.models):
            raise ValueError("A model is listed twice. Give each variant its own `name`.")
        return self

    @property
    def variants(self) -> dict[str, Model]:
        """Every model to train, with each sweep spelt out."""
        return {variant.label: variant for model in self.models for variant in self._sweep(model)[0]}

    @property
    def sweeps(self) -> list[dict[str, Any]]:
        return [sweep for model in self.models for sweep in self._sweep(model)[1]]

    def image_size(self, model: Model) -> int | None:
        return (model.size or self.images.size) if self.images else None

    def _sweep(self, model: Model) -> tuple[list[Model], list[dict[str, Any]]]:
        """The model and its variants; and for each swept setting, the variant at each value."""
        base = model.model_dump(exclude={"sweep"}, exclude_defaults=True)
        usual = (Recipe().model_dump() if model.is_network else {}) | model.params | {"size": self.image_size(model)}
        variants, sweeps = [Model(**base)], []
        for setting, values in model.sweep.items():
            names = [
                model.label if value == usual.get(setting) else f"{model.label}-{setting}-{value}" for value in values
            ]
            for name, value in zip(names, values, strict=True):
                change = {"size": value} if setting == "size" else {"params": model.params | {setting: value}}
                variants += [Model(**base | change | {"name": name})] * (name != model.label)
            sweeps.append({"model": model.label, "setting": setting, "values": values, "variants": names})
        return variants, sweeps

    @property
    def searches(self) -> bool:
        return self.screen and self.allows_search

    @property
    def matches_images(self) -> bool:
        return self.searches and self.images is not None and self.images.duplicates != "ignore"

    @property
    def table_sources(self) -> list[Source]:
        return [self.table.file] if self.table and self.table.file else [] if self.table else self.image_sources

    @property
    def image_sources(self) -> list[Source]:
        return self.images.sources if self.images else []

    @property
    def sources(self) -> list[Source]:
        return [source for source in (self.table and self.table.file, self.array, *self.image_sources) if source]

    @property
    def is_generated(self) -> bool:
        """Whether the data is one of the shipped simulations."""
        return any(source.is_example and "generated" in source.source for source in self.sources)

    def part(self, settings: type[Settings]) -> dict[str, Any]:
        """Only the settings that one stage reads, so that no other change reruns it."""
        return self.model_dump(mode="json", include=set(settings.model_fields))


class Config(Settings):
    """The leakworth workflow's config."""

    studies: dict[Annotated[str, Field(pattern=NAME_PATTERN)], Study] = Field(min_length=1)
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
