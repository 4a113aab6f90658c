"""The parts of file names and ids that many rows share."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

ENTITIES = (
    "subject|patient|participant|person|customer|client|user|speaker|lesion|child|student|school|household|family"
    "|device|session|hospital|clinic|animal|mouse|author|writer|entity|account|donor|recording|video"
    "|employee|firm|player|vehicle"
)
ENTITY = re.compile(rf"(?i)(({ENTITIES}|^group|^subj)[\W_]*(id|no|nr|num|number|code|name)?|({ENTITIES})s[\W_]*id)\W*$")
# In a name: an entity with its number, or a word for a piece of something longer.
TELLING = rf"(?i)(?:^|[^a-z])(?:{ENTITIES}|subj?|case|frame|slice|clip|segment|seg|patch|tile|chunk|window|aug)[\W_]*\d"
WORD, GAP = r"[^-_/\\. ]+", r"[-_/\\. ]+"
STEM = r"^(.+?)[-_/\\. ]*\d+\D*?(?:\.[A-Za-z]\w*)*$"  # all before the last number, an extension aside
FOLDER = r"^(.+)[/\\]"
SIDE = r"(?i)train(ing)?|test(ing)?|e?val(idation|id)?|dev"
MOST_WORDS, PEEK = 6, 5000


class Part(NamedTuple):
    pattern: str
    codes: np.ndarray
    is_named: bool
    is_series: bool  # each value's rows are numbered anew, as frames are
    size: int  # how many values it has, once the words for the parts of a split are taken out


def name_parts(names: pd.Series) -> Iterator[Part]:
    """For a column of names that mostly differ: the stem, the folder, each word and each run of first words."""
    peek = names.iloc[:PEEK].dropna()
    if (
        2 * peek.nunique() <= len(peek)
        or not len(peek)
        or peek.str.fullmatch(r"[\w\-./\\: ]+|.*\.\w{2,4}").mean() < 0.9
    ):
        return
    words = range(min(int(peek.str.count(GAP).median()) + 1, MOST_WORDS))
    patterns = [STEM, FOLDER, *(rf"^((?:{WORD}{GAP}){{{count}}}{WORD})" for count in words)]
    patterns += [rf"^(?:{WORD}{GAP}){{{count}}}({WORD})" for count in words[1:]]
    is_telling, seen = bool(peek.str.contains(TELLING).mean() > 0.9), set[bytes]()
    for pattern in patterns:
        cut = peek.str.extract(pattern).iloc[:, 0]
        key = pd.factorize(cut)[0].tobytes()
        if cut.hasnans or key in seen or not 1 < cut.nunique() < peek.nunique():
            continue
        seen.add(key)
        cut = names.str.extract(pattern).iloc[:, 0]
        if cut.count() == names.count():
            is_series = pattern == STEM and _is_numbered_anew(names, cut)
            is_entity = bool(cut.iloc[:PEEK].str.contains(rf"(?i)(?:{ENTITIES}|subj?)[\W_]*\d+$").mean() > 0.9)
            codes, values = pd.factorize(cut)
            count = values.str.replace(SIDE, "", regex=True).nunique()
            yield Part(pattern, codes, is_entity or (is_telling and pattern == STEM), is_series, count)


def _is_numbered_anew(names: pd.Series, stems: pd.Series) -> bool:
    """Whether the endings, with their numbers, recur from stem to stem."""
    endings = pd.Series([name[len(stem) :] for name, stem in zip(names.dropna(), stems.dropna(), strict=True)])
    return bool(2 * endings.nunique() <= len(endings))
