"""Commands and settings inside a sentence. Our messages put them in backticks, which a user's names may hold too."""

import re

import leakworth
from leakworth.settings.study import StudySettings

# So backticks count only around a command, a flag, a setting or a public name. Inside quotes they are text.
_NAMES = "|".join([*dir(leakworth), *StudySettings.model_fields])
_QUOTED = r"""(?<=[ =\[])(?:'[^']*'|"[^"]*")"""
_COMMAND = re.compile(rf"`((?:leakworth |--\w|(?:{_NAMES})\b)(?:{_QUOTED}|[^`])*+)`")


def pieces(sentence: str) -> list[tuple[str, bool]]:
    """Each stretch of the sentence, and whether it is to be shown as code."""
    return [(piece, bool(at % 2)) for at, piece in enumerate(_COMMAND.split(sentence)) if piece]
