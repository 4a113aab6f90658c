"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence


def printable(text: str) -> str:
    """Without the control characters that could move a terminal's cursor or forge a line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def escape(text: object) -> str:
    """One line with no markup of its own. An underscore inside a word is never markup."""
    line = " ".join(printable(str(text)).split())
    line = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-](?!\d)", r"\\\g<0>", line)
    return line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of cells that are already Markdown."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def document(*blocks: str) -> str:
    return "\n\n".join(block for block in blocks if block)
