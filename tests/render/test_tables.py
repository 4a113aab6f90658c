"""Tables, and text that stays text."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import leakworth as lw
from leakworth.render import grids, layout
from leakworth.render.commands import pieces
from leakworth.render.grids import Grid
from leakworth.render.markdown import escape
from leakworth.render.report import report_page


def with_model(study, **changes):
    return study.model_copy(
        update={"models": {name: each.model_copy(update=changes) for name, each in study.models.items()}}
    )


def test_the_report_opens_with_a_linked_line_for_each_study(study, tmp_path):
    page = report_page([study.model_copy(update={"study": name}) for name in ("one", "two")], folder=tmp_path)
    opening = page.partition("</h1>")[2].partition("</table>")[0].strip()
    assert opening.startswith("<table")
    links = re.findall(r'<a href="#([\w-]+)">(\w+)</a> <span class="badge', opening)
    assert [name for _, name in links] == ["one", "two"]
    assert all(f'<h2 id="{anchor}">{name}</h2>' in page for anchor, name in links)
    assert all("What to do" in section.partition("<h3>")[0] for section in page.split("<h2")[1:])
    assert len((tmp_path / "tables/overview.csv").read_text().splitlines()) == 3


def test_each_score_has_its_interval_and_no_unexplained_sign(study):
    grid, model = grids.scores(study), study.models["nearest"]
    assert grid.header[2] == f"{study.metrics[0].words} (95% interval)"
    for row, arm in zip(grid.rows, model.scores, strict=False):
        expected = [model.score(arm, study.metrics[0].name), *model.intervals[arm][study.metrics[0].name]]
        assert list(map(float, re.findall(r"[\d.]+", row[2]))) == pytest.approx(expected, abs=5e-4)
    assert "±" not in report_page([study])


def test_a_result_stored_without_intervals_promises_none(study):
    assert "interval" not in str(grids.scores(with_model(study, intervals={})))


def test_the_holdout_design_says_what_its_spread_is(study):
    grid = grids.scores(study.model_copy(update={"design": "holdout"}))
    assert "±" in grid.rows[0][2]
    assert grid.header[2].endswith("(mean ± SD over seeds)")


def test_without_relations_no_row_is_called_unleaked(study):
    alone = study.model_copy(update={"leaks": [leak for leak in study.leaks if leak.kind != "groups"]})
    assert {row[-1] for row in grids.splits(alone).rows} == {"unknown: no relatives were named or found"}


def test_a_model_is_described_with_its_encoding(study):
    fits = study.models["nearest"].fits.model_copy(update={"words": "one neighbour", "encoding": "text became numbers"})
    described = with_model(study, fits=fits)
    assert grids.models(described).rows[0][0].startswith("nearest (one neighbour")
    assert grids.models(described).rows[0][1].endswith(". Text became numbers")


@given(st.lists(st.text(max_size=40), min_size=4, max_size=60), st.integers(1, 3))
def test_a_wide_table_is_cut_into_parts_that_fit_and_lose_nothing(header, keys):
    parts = layout.parts(Grid(header, [header[::-1]], keys))
    assert [column for part in parts for column in part.columns[keys:]] == list(range(keys, len(header)))
    assert all(part.columns[:keys] == list(range(keys)) for part in parts)
    assert all(sum(part.widths) + layout.GAP * len(part.widths) <= layout.PAGE for part in parts)


@pytest.mark.parametrize(
    ("sentence", "code"),
    [
        ("Split by `my id`, with `grouped_kfold` or `leakworth split`.", ["grouped_kfold", "leakworth split"]),
        ("Split by a`b, with `--group 'a`b'`, or `--trusted 'a`b'`.", ["--group 'a`b'", "--trusted 'a`b'"]),
        ("Say `suspect: [o'neil]` or `trusted: [o'neil]`.", ["suspect: [o'neil]", "trusted: [o'neil]"]),
        ("`<b>` is a column", []),
    ],
)
def test_only_our_own_commands_are_code(sentence, code):
    assert [piece for piece, is_code in pieces(sentence) if is_code] == code
    assert "".join(f"`{piece}`" if is_code else piece for piece, is_code in pieces(sentence)) == sentence


def test_commands_are_code_in_markdown_and_html():
    report = lw.audit_split(None, None, [0, 1], [2], groups=["`ann`", "bo", "`ann`"])
    assert "<code>leakworth split</code>" in report.to_html()
    assert report.to_html().count("`") == 4  # those of the two ids in the example
    assert " `leakworth split`" in report.to_markdown()
    assert r"\`ann\`" in report.to_markdown()
    assert escape("`--group '<a>|b'`") == r"<code>\--group '&lt;a&gt;\|b'</code>"
