from html.parser import HTMLParser

import pandas as pd

from leakworth import make_grouped_classification

HOSTILE = ["<script>alert(1)</script>", "a|b", "=1+1", "$(touch made) $x^$"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_keeps_text_as_text(project):
    data = make_grouped_classification(30, 5, n_features=2)
    group, target, suspect, other = HOSTILE
    table = {
        group: data.groups,
        target: pd.Series(HOSTILE[2:])[data.y].to_numpy(),
        suspect: data.X[:, 0],
        other: data.X[:, 1],
    }
    pd.DataFrame(table).to_csv(project.folder / "t.csv", index=False)
    project.configure(
        table="t.csv",
        target=target,
        group=group,
        suspect=suspect,
        features=[other],
        models="nearest",
        seeds=0,
        description=group,
    )
    project.run()

    page = Page(project.read("report.html"))
    assert "script" not in page.tags
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert all(text in page.text for text in [*HOSTILE, "The score to believe", "no times were given"])
    assert "<script>" not in project.read("tables.md") + project.read("figures/s-inflation.svg")
    assert r"a\|b" in project.read("tables.md")
    assert "\n'=1+1," in project.read("tables/s-recall.csv")
    assert not (project.folder / "made").exists()

    project.run("--report", "workflow.html")
    assert "s-inflation.svg" in (project.folder / "workflow.html").read_text()
