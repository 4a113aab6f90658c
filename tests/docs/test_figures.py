import shutil
from pathlib import Path

import pytest

from leakworth.data.functions import load_function
from leakworth.render.markdown import escape

render_docs = load_function(f"{Path(__file__).parents[2]}/docs/figures.py:render_docs")


def test_no_figure_is_stale(root):
    for page, rendered in render_docs(root).items():
        assert page.read_text() == rendered, "run: python docs/figures.py"


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text + "<!-- figures: unknown -->\n<!-- end figures -->",
        lambda text: text + text,
        lambda text: text.replace("<!-- figures:", "<!--"),
        lambda text: text.replace("<!-- end figures -->", ""),
    ],
    ids=["no renderer", "twice", "no placeholder", "not closed"],
)
def test_placeholders_and_renderers_must_match(root, tmp_path, edit):
    shutil.copytree(root / "docs", tmp_path / "docs")
    (tmp_path / "README.md").write_text(edit((root / "README.md").read_text()))
    with pytest.raises(ValueError, match="one to one"):
        render_docs(tmp_path)


def test_users_text_stays_text():
    assert escape("a|b\n<script> *x* [y](z) _a_b") == r"a\|b &lt;script&gt; \*x\* \[y\](z) \_a_b"
