"""What matched images say about a table's ids, labels and split."""

import base64
import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from leakworth.checks.findings import MOST_ROWS, Finding, Severity
from leakworth.data.decode import for_each_image
from leakworth.data.image_files import Found
from leakworth.data.pictures import look_at
from leakworth.data.records import Record
from leakworth.data.table import Table
from leakworth.errors import agreeing, counted
from leakworth.relations.relation import Relation

CHECK = "image_duplicates"
LISTED, SHOWN, PREVIEW = 200, 12, 160


class AgainstIds(Record):
    id_pairs: int  # that share an id
    found: int
    beyond_ids: int


class Picture(Record):
    name: str
    jpeg: str  # in base 64


class Preview(Record):
    images: list[Picture]
    score: float


class Matches(Record):
    pairs: int
    groups: int
    ids: AgainstIds | None
    missed: list[list[str]] = []  # the surest pairs that the ids miss: each image with its id, and the score
    previews: list[Preview] = []
    findings: list[Finding] = []


def differing(pairs: pd.DataFrame, values: pd.Series | np.ndarray) -> pd.DataFrame:
    codes = pd.factorize(values)[0]
    one, other = codes[pairs["a"].to_numpy(int)], codes[pairs["b"].to_numpy(int)]
    return pairs[(one != other) & (one >= 0) & (other >= 0)]


def pair_findings(
    pairs: pd.DataFrame, names: pd.Series, units: np.ndarray | None, labels: pd.Series | None, parts: pd.Series | None
) -> list[Finding]:
    """The index of `names` holds the row numbers to report."""
    keep = "Keep each set of them on one side, as `leakworth split` does."
    alike = Severity.WARNING if units is None and parts is None else Severity.INFO
    cases = [(pairs, alike, ("shows one subject", "show one subject"), keep)]
    for values, severity, verb, claim, advice in (
        (parts, Severity.CRITICAL, ("lies", "lie"), "in different parts of the split", keep),
        (units, Severity.WARNING, ("has", "have"), "different ids", "Look at them; the ids may be wrong."),
        (labels, Severity.INFO, ("carries", "carry"), "different labels", "Find out which label is right."),
    ):
        if values is not None:
            cases.append((differing(pairs, values), severity, (f"{verb[0]} {claim}", f"{verb[1]} {claim}"), advice))
    findings = []
    for chosen, severity, claims, advice in cases:
        if len(chosen):
            rows = np.unique(chosen[["a", "b"]].to_numpy())
            subject = f"{counted(len(chosen), 'algorithm-matched pair')} of images"
            summary = f"{subject} {agreeing(len(chosen), *claims)}."
            example = " and ".join(names.iloc[chosen[side].iloc[0]] for side in "ab")
            counts: dict[str, float] = {"pairs": len(chosen), "rows": len(rows)}
            findings.append(
                Finding(CHECK, severity, summary, advice, names.index[rows[:MOST_ROWS]].tolist(), [], counts, example)
            )
    return findings


def describe_matches(table: Table, relation: Relation, files: list[Found]) -> Matches:
    pairs, units = relation.to_frame(), table.units if table.groups else None
    names, labels = table.frame[table.image], table.frame[table.target] if table.classes else None
    missed, ids = pairs[:0], None
    if units is not None:
        missed, sizes = differing(pairs, units), np.bincount(units)
        ids = AgainstIds(id_pairs=sizes @ (sizes - 1) // 2, found=len(pairs) - len(missed), beyond_ids=len(missed))
    described = table.frame[[table.image, *table.groups[:1]]].to_numpy()
    return Matches(
        pairs=len(pairs),
        groups=(np.bincount(relation.codes) > 1).sum(),
        ids=ids,
        missed=[[*described[a], *described[b], f"{score:.2f}"] for a, b, score in missed[:LISTED].itertuples(False)],
        previews=preview_pairs(missed if len(missed) else pairs, files, names),
        findings=[
            replace(each, rows=each.rows[:100]) for each in pair_findings(pairs, names, units, labels, table.parts)
        ],
    )


def preview_pairs(pairs: pd.DataFrame, files: Sequence[Found], names: pd.Series, most: int = SHOWN) -> list[Preview]:
    """Some of the pairs, from the surest to the least sure, with small pictures to embed in a page."""
    shown = pairs.iloc[np.unique(np.linspace(0, len(pairs) - 1, min(most, len(pairs))).astype(int))]
    rows, pictures = shown[["a", "b"]].to_numpy(int).ravel(), {}

    def shrink(at: int, content: bytes) -> None:
        image, small = look_at(content, PREVIEW).picture, io.BytesIO()
        image.thumbnail((PREVIEW, PREVIEW))
        image.save(small, "JPEG", quality=80)
        pictures[rows[at]] = Picture(name=names.iloc[rows[at]], jpeg=base64.b64encode(small.getvalue()).decode())

    for_each_image([files[row] for row in rows], shrink, 1, "previews")
    return [Preview(images=[pictures[pair.a], pictures[pair.b]], score=pair.score) for pair in shown.itertuples()]
