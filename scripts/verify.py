"""Check that fetched sources are still there and unchanged, and fetch those that have gone."""

from pathlib import Path

from leakworth.fetch import Receipt
from leakworth.stage import run_stage


def main(receipts: list[Path]) -> None:
    for receipt in receipts:
        print(f"verified {Receipt.load(receipt).redeem()}")


if __name__ == "__main__":
    run_stage(main)
