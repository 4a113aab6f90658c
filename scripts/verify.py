"""Check that fetched sources are still there and unchanged, and fetch those that have gone."""

from pathlib import Path

from leakworth.stages.fetch import redeem_all
from leakworth.stages.script import run_stage


def main(receipts: list[Path]) -> None:
    for path in redeem_all(receipts):
        print(f"verified {path}")


if __name__ == "__main__":
    run_stage(main)
