"""The base of every typed group of settings."""

from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, GetJsonSchemaHandler, ValidationError, model_validator

from leakworth.errors import suggestion

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


class _OrOneItem:
    """Says in the JSON schema that a list of one may be written as the item."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        many = handler(schema)
        return {"anyOf": [many, many["items"]]}


OneOrMore = Annotated[list[T], BeforeValidator(_as_list), _OrOneItem()]


class Settings(BaseModel):
    """Frozen settings that name a misspelt key instead of ignoring it."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

    short_for: ClassVar[str | None] = None  # the key that a bare value stands for

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        mapping = handler.resolve_ref_schema(handler(schema))
        return {"anyOf": [dict(mapping), {"type": "string"}]} if cls.short_for else mapping

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {cls.short_for: given} if cls.short_for and isinstance(given, str | int) else given
        unknown = [str(key) for key in given if key not in cls.model_fields]
        if unknown:
            raise ValueError(
                " ".join(f"{key!r} is not a known key. {suggestion(key, cls.model_fields)}" for key in unknown)
            )
        return given


def explain(error: ValidationError) -> str:
    """Each problem on a line of its own, with its place."""
    lines = []
    for problem in error.errors():
        words = f"{problem['msg']}; found {problem['input']!r:.80}."
        if problem["type"] in ("value_error", "missing"):
            words = str(problem.get("ctx", {}).get("error", "This key is required."))
        lines.append(f"  {'.'.join(map(str, problem['loc'])) or 'top level'}: {words}")
    return "\n".join(lines)
