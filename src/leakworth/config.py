"""The workflow's config: named studies, checked before any job runs."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from leakworth import loaders
from leakworth.design import Design
from leakworth.errors import InputError
from leakworth.models.choice import NAME_PATTERN, Model
from leakworth.roles import Roles
from leakworth.settings import OneOrMore, Settings
from leakworth.sources import Source

RESERVED_NAMES = {"benchmarks", "logs", "sources", "tables.md", "leakage.md"}

MetricName = Literal["balanced_accuracy", "accuracy", "f1_macro"]


class Table(Settings):
    """A table in a file, or the DataFrame that a loader function returns."""

    source: str | None = None
    md5: str | None = None
    sha256: str | None = None
    name: str | None = None
    loader: str | None = Field(None, pattern=loaders.PATTERN, description="`module:function` or `file.py:function`.")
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
    """The column that names each row's image, and the zips or folders that hold them."""

    column: str
    sources: Annotated[OneOrMore[Source], Field(min_length=1)]
    size: int = Field(64, ge=32, le=1024, description="The side of the square that images are resized to.")


class Study(Roles, Design):
    """A data set and a question about it."""

    table: Table
    images: Images | None = None
    description: str = Field("", description="Shown under the study's heading.")
    models: Annotated[OneOrMore[Model], Field(min_length=1)] = [Model(model="linear"), Model(model="forest")]
    seeds: Annotated[OneOrMore[Annotated[int, Field(ge=0)]], Field(min_length=1)] = [0, 1, 2]
    metrics: Annotated[OneOrMore[MetricName], Field(min_length=1)] = [
        "balanced_accuracy",
        "accuracy",
        "f1_macro",
    ]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("A seed is listed twice, which would make the interval too narrow.")
        if len({model.label for model in self.models}) < len(self.models):
            raise ValueError("A model is listed twice. Give each variant its own `name`.")
        if self.images is None and any(model.is_network for model in self.models):
            raise ValueError("The cnn needs `images`.")
        return self

    @property
    def image_sources(self) -> list[Source]:
        return self.images.sources if self.images else []

    @property
    def sources(self) -> list[Source]:
        return [source for source in (self.table.file, *self.image_sources) if source]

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
        problems = "".join(f"\n  {_explain(problem)}" for problem in error.errors())
        raise InputError(f"Invalid config in {origin}:{problems}\nconfig/README.md lists every key.") from None


def _explain(problem: Any) -> str:
    place = ".".join(map(str, problem["loc"])) or "top level"
    if problem["type"] == "value_error":
        return f"{place}: {problem['ctx']['error']}"
    if problem["type"] == "missing":
        return f"{place}: This key is required."
    return f"{place}: {problem['msg']}; found {problem['input']!r:.80}."
