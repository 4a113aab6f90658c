import json

import numpy as np
import pandas as pd

CONFIG = """
dose_response: no
studies:
  010:
    table: t.csv
    target: y
    positive: yes
    where: {site: 8}
    screen: no
    models: [forest]
"""


def test_files_overlays_and_flags_keep_their_spelling(project):
    random = np.random.default_rng(0)
    sites = ["010"] * 60 + ["8"] * 40
    table = {"site": sites, "x": random.normal(size=100), "y": ["yes", "no"] * 50, "id": np.arange(100) // 4}
    pd.DataFrame(table).to_csv(project.folder / "t.csv", index=False)
    (project.folder / "my.yaml").write_text(CONFIG)
    (project.folder / "over.yaml").write_text("studies: {010: {where: {site: 010}, group: id, seeds: 0, folds: 2}}")
    flag = "studies={010: {models: [{model: linear, params: {C: 1e-3, fit_intercept: no}}]}}"
    project.run("results/010/seed-0/scores.json", "--config", flag, configs=["my.yaml", "over.yaml"])
    record = json.loads(project.read("010/seed-0/scores.json"))
    assert record["corpus"]["rows"] == 60
    assert record["models"]["linear"]["fits"]["params"] == {"C": 0.001, "fit_intercept": False}


def test_an_overlay_alone_changes_the_default_studies(project):
    (project.folder / "my.yaml").write_text("dose_response: no")
    pending = project.pending()
    assert (pending["compare"], pending["dose"]) == (4, 0)
