"""Read YAML without its guesses, which turn the class `yes` into true and the code `010` into 8."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from leakworth.errors import InputError, reading
from leakworth.settings.bare import Bare

# Far past any real config. Aliases count each time that they are used, since a few lines of them can fill the memory.
MOST_LEVELS, MOST_VALUES = 32, 1_000_000
BARE, KEPT = "!bare", ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


class _Loader(yaml.FullLoader):  # the one that Snakemake has read the same text with
    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        tag = super().resolve(kind, value, implicit)
        return BARE if kind is yaml.ScalarNode and implicit[0] and tag not in KEPT else tag


_Loader.add_constructor(BARE, lambda _, node: Bare(node.value))


def read_config(path: Path | str) -> dict[str, Any]:
    """A file of JSON or YAML."""
    with reading(f"Invalid config in {path}"):
        try:
            given = parse_yaml(Path(path).read_text(encoding="utf-8"))
        except (OSError, UnicodeError) as error:
            raise InputError(f"it cannot be read: {error}.") from None
        if not isinstance(given, dict):
            raise InputError("it must hold keys, such as `studies:`.")
    return given


def parse_yaml(text: str) -> Any:
    """Every value without quotes is `Bare`, except a null."""
    too_deep = InputError(f"it is nested past the limit of {MOST_LEVELS} levels.")
    try:
        try:
            given = json.loads(text)  # PyYAML refuses some JSON, such as that indented with tabs
        except ValueError:
            given = yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise InputError(f"it is not valid YAML: {error}") from None
    except RecursionError:
        raise too_deep from None
    for count, level in enumerate(_levels(given)):
        if level > MOST_LEVELS:
            raise too_deep
        if count == MOST_VALUES:
            raise InputError(f"it is past the limit of {MOST_VALUES:,} values.")
    return given


def _levels(given: Any, level: int = 0) -> Iterator[int]:
    """How deep each value lies."""
    yield level
    if isinstance(given, dict | list | tuple):
        for value in given.values() if isinstance(given, dict) else given:
            yield from _levels(value, level + 1)
