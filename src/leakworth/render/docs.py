"""Fill the docs' figure placeholders from recorded results.

Run `python -m leakworth.render.docs` in a checkout after changing a file in resources/recorded.
"""

import re
from collections.abc import Callable
from pathlib import Path

from leakworth.render import leakage, tables
from leakworth.render.markdown import document
from leakworth.store import Record, read_json

PLACEHOLDER = re.compile(r"(<!-- figures: (?P<name>[\w-]+) -->\n).*?(<!-- end figures -->)", re.DOTALL)


def _results(study: Record) -> str:
    return document(tables.splits(study), tables.scores(study), tables.inflation(study))


# Each placeholder's recorded file, and the function that renders it.
FIGURES: dict[str, tuple[str, Callable[[Record], str]]] = {
    "ham10000-verdict": ("ham10000-paired", tables.verdict),
    "ham10000-corpus": ("ham10000-leakage", leakage.corpus),
    "ham10000-leakage": ("ham10000-leakage", leakage.holdouts),
    "ham10000-paired": ("ham10000-paired", _results),
    "ham10000-holdout": ("ham10000-holdout", _results),
    "ham10000-recall": ("ham10000-paired", tables.recall),
    "ham10000-provenance": ("ham10000-paired", tables.provenance),
}


def render_docs(root: Path) -> dict[Path, str]:
    """Every page as it should be. Raise unless placeholders and renderers match one to one."""
    pages = {path: path.read_text(encoding="utf-8") for path in [root / "README.md", *root.glob("docs/*.md")]}
    opened = [name for text in pages.values() for name in re.findall(r"<!-- figures: ([\w-]+)", text)]
    closed = [match["name"] for text in pages.values() for match in PLACEHOLDER.finditer(text)]
    if not sorted(opened) == sorted(closed) == sorted(FIGURES):
        odd = {name for name in [*opened, *FIGURES] if name not in FIGURES or closed.count(name) != 1}
        raise ValueError(f"Placeholders and renderers do not match one to one: {sorted(odd)}")

    def fill(match: re.Match[str]) -> str:
        recorded, render = FIGURES[match["name"]]
        return f"{match[1]}{render(read_json(root / 'resources' / 'recorded' / f'{recorded}.json'))}\n{match[3]}"

    return {path: PLACEHOLDER.sub(fill, text) for path, text in pages.items()}


if __name__ == "__main__":
    from leakworth.config import Config
    from leakworth.store import write_json

    for page, content in render_docs(Path()).items():
        page.write_text(content, encoding="utf-8")
    write_json(Path("config/schema.json"), Config.model_json_schema())
