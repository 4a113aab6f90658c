"""The base of every typed group of settings."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from leakworth.errors import suggestion

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


OneOrMore = Annotated[list[T], BeforeValidator(_as_list)]


class Settings(BaseModel):
    """Frozen settings that name a misspelt key instead of ignoring it."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @classmethod
    def expand(cls, short: Any) -> Any:
        """The mapping that a bare value stands for, where the settings have a short form."""
        return short

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return cls.expand(given)
        unknown = [str(key) for key in given if key not in cls.model_fields]
        if unknown:
            raise ValueError(
                " ".join(
                    f"{key!r} is not a known key. {suggestion(key, cls.model_fields)}" for key in unknown
                )
            )
        return given
