"""Download or find one source, verify it, and write its receipt."""

from pathlib import Path

from leakworth.settings.sources import Source
from leakworth.stages.fetch import fetch
from leakworth.stages.script import run_stage


def main(settings: Source, output: Path) -> None:
    output.write_text(fetch(settings).model_dump_json(indent=1), encoding="utf-8")


if __name__ == "__main__":
    run_stage(main)
