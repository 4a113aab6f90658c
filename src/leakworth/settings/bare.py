"""A config's value that has no quotes. It stays as it is spelt, until a setting says what type it is."""

import re
from typing import Any

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
DIGITS = r"\d+(_\d+)*"


class Bare(str):
    @property
    def guess(self) -> bool | int | float | str:
        """What it looks like. Numbers are YAML 1.2's, so 010 is ten and 1e-3 is a number."""
        text = self.lower()
        if re.fullmatch(rf"[-+]?{DIGITS}", text):
            return int(text)
        if re.fullmatch(r"0x[0-9a-f]+|0o[0-7]+", text):
            return int(text, 0)
        if re.fullmatch(rf"[-+]?({DIGITS}\.?\d*|\.\d+)(e[-+]?\d+)?", text):
            return float(text)
        if re.fullmatch(r"[-+]?\.inf|\.nan", text):
            return float(text.replace(".", ""))
        return TRUTHS.get(text, str(self))


def with_guesses(given: Any) -> Any:
    """With each bare value, however deep, as what it looks like. Keys stay text."""
    if type(given) is dict:
        return {key: with_guesses(value) for key, value in given.items()}
    if type(given) in (list, tuple):
        return type(given)(map(with_guesses, given))
    return given.guess if isinstance(given, Bare) else given
