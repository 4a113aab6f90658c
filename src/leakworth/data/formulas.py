"""An apostrophe keeps a spreadsheet from running a cell as a formula. The reader takes it off again."""

import pandas as pd

FORMULA = r"[=+@\t\r-]"  # a spreadsheet runs a cell that starts with one of these
# A signed number or label, such as -3% or +ve, has no operator, bracket or bar with which to compute or call anything.
HARMLESS = r"[-+@][\w .,%]*|[-+][\d.,]+[eE][-+]\d+|-+|\++"


def defused(text: pd.Series) -> pd.Series:
    return text.mask(text.str.match(FORMULA) & ~text.str.fullmatch(f"(?:{HARMLESS})"), "'" + text)


def restored(text: pd.Series) -> pd.Series:
    return text.str.replace(f"^'({FORMULA})", r"\1", regex=True) if text.str.startswith("'").any() else text
