"""What matched images say about a table's ids, labels and split."""

import base64
import io
from dataclasses import replace

import numpy as np
import pandas as pd

from leakworth.checks.findings import MOST_ROWS, Finding, Severity
from leakworth.data.decode import for_each_image, open_image
from leakworth.data.image_files import Found
from leakworth.data.table import Samples
from leakworth.stages.files import Record

CHECK = "image_duplicates"
LISTED, SHOWN, PREVIEW = 200, 12, 160


def annotate(pairs: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The pairs, with each column of the table for both of their images."""
    both = {
        f"{name} {side}": column.array[pairs[side].to_numpy(int)] for name, column in table.items() for side in "ab"
    }
    return pairs.assign(**both)


def differing(pairs: pd.DataFrame, values: pd.Series | np.ndarray) -> pd.DataFrame:
    codes = pd.factorize(values)[0]
    one, other = codes[pairs["a"].to_numpy(int)], codes[pairs["b"].to_numpy(int)]
    return pairs[(one != other) & (one >= 0) & (other >= 0)]


def pair_findings(
    pairs: pd.DataFrame, names: pd.Series, units: np.ndarray | None, labels: pd.Series | None, parts: pd.Series | None
) -> list[Finding]:
    """The index of `names` holds the row numbers to report."""
    keep = "Keep each set of them on one side of the split."
    cases = [(pairs, Severity.WARNING if units is None and parts is None else Severity.INFO, "", keep)]
    if parts is not None:
        cases.append((differing(pairs, parts), Severity.CRITICAL, " lie in different parts of the split", keep))
    if units is not None:
        cases.append(
            (differing(pairs, units), Severity.WARNING, " have different ids", "Look at them; the ids may be wrong.")
        )
    if labels is not None:
        cases.append(
            (differing(pairs, labels), Severity.INFO, " carry different labels", "Find out which label is right.")
        )
    findings = []
    for chosen, severity, claim, advice in cases:
        if len(chosen):
            rows = np.unique(chosen[["a", "b"]].to_numpy())
            summary = f"{len(chosen):,} algorithm-matched pairs of images{claim or ' show one subject'}."
            example = " and ".join(names.iloc[chosen[side].iloc[0]] for side in "ab")
            counts: dict[str, float] = {"pairs": len(chosen), "rows": len(rows)}
            findings.append(
                Finding(CHECK, severity, summary, advice, names.index[rows[:MOST_ROWS]].tolist(), [], counts, example)
            )
    return findings


def match_record(samples: Samples, pairs: pd.DataFrame, groups: np.ndarray, files: list[Found]) -> Record:
    table, units = samples.table, samples.units if samples.groups else None
    names, labels = table[samples.image], table[samples.target] if samples.classes else None
    missed, ids = pairs[:0], None
    if units is not None:
        missed, sizes = differing(pairs, units), np.bincount(units)
        ids = {"id_pairs": int(sizes @ (sizes - 1) // 2), "found": len(pairs) - len(missed), "beyond_ids": len(missed)}
    described = table[[samples.image, *samples.groups[:1]]].to_numpy()
    findings = pair_findings(pairs, names, units, labels, table.get(samples.split))
    return {
        "pairs": len(pairs),
        "groups": int((np.bincount(groups) > 1).sum()),
        "ids": ids,
        "missed": [
            [*described[pair.a], *described[pair.b], f"{pair.score:.2f}"] for pair in missed[:LISTED].itertuples()
        ],
        "previews": _previews(missed if len(missed) else pairs, files, names),
        "findings": [replace(finding, rows=finding.rows[:100]).to_dict() for finding in findings],
    }


def _previews(pairs: pd.DataFrame, files: list[Found], names: pd.Series) -> list[Record]:
    """Some of the pairs, from the surest to the least sure, with small pictures to embed in a page."""
    shown = pairs.iloc[np.unique(np.linspace(0, len(pairs) - 1, min(SHOWN, len(pairs))).astype(int))]
    rows, pictures = shown[["a", "b"]].to_numpy(int).ravel(), {}

    def shrink(at: int, content: bytes) -> None:
        image, small = open_image(content, PREVIEW), io.BytesIO()
        image.thumbnail((PREVIEW, PREVIEW))
        image.save(small, "JPEG", quality=80)
        pictures[rows[at]] = {"name": names.iloc[rows[at]], "jpeg": base64.b64encode(small.getvalue()).decode()}

    for_each_image([files[row] for row in rows], shrink, 1, "previews")
    return [{"images": [pictures[pair.a], pictures[pair.b]], "score": pair.score} for pair in shown.itertuples()]
