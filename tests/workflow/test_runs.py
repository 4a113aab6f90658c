import hashlib
import json
import os
import shutil

import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from leakworth.examples import example_bytes


def test_an_image_study_from_a_server_that_cuts_connections(project, dataverse):
    def served(name):
        dataverse.files[name] = example_bytes(name)
        return {"source": dataverse.url + name, "md5": hashlib.md5(dataverse.files[name]).hexdigest()}

    project.configure(
        table=served("generated_photos.csv"),
        images={"column": "image_id", "sources": [served("generated_photos.zip")], "size": 32, "duplicates": "ignore"},
        target="kind",
        group="subject_id",
        models=["forest", {"model": "cnn", "params": {"width": 8, "batch_size": 16, "epochs": 4}}],
        seeds=[0],
        folds=2,
    )
    dataverse.faults = ["cut", 503]
    project.run("results/leakage.md")
    assert {name for name, _ in dataverse.requests} == {"generated_photos.csv"}
    dataverse.faults = ["cut", "ignore range"]
    project.run("results/tables.md")

    files = sorted(project.folder.rglob("predictions-*.parquet"))
    scores = json.loads(project.read("s/scores.json"))
    predictions = pd.concat(map(pd.read_parquet, files))
    assert predictions.groupby(["model", "arm"]).size().tolist() == [scores["corpus"]["rows"]] * 4
    for (model, arm), rows in predictions.groupby(["model", "arm"]):
        expected = balanced_accuracy_score(rows["truth"], rows["predicted"])
        assert scores["models"][model]["scores"][arm]["balanced_accuracy"] == pytest.approx([expected])
        assert expected > 0.6
    assert project.read("tables.md").splitlines()[2].startswith("- **s**: splitting by row")

    before = [file.read_bytes() for file in files]
    project.run("train", "-c1", "--forcerun", "decode")
    assert [file.read_bytes() for file in files] == before


def test_only_what_a_change_touches_is_rerun(project, root, tmp_path):
    project.workflow = tmp_path / "checkout"
    shutil.copytree(root, project.workflow, ignore=shutil.ignore_patterns(".*", "results", "downloads"))
    table = project.folder / "it's $a table.csv"
    table.write_bytes(example_bytes("generated_visits.csv"))
    study = {"table": table.name, "target": "diagnosis", "group": "patient_id", "models": ["linear"], "seeds": [0, 1]}

    def pending(**change):
        project.configure(**study | change)
        return project.pending()

    def pending_after_editing(name):
        file = project.workflow / name
        text = file.read_text()
        file.write_text(text + "\n# edited\n")
        jobs = pending()
        file.write_text(text)
        return jobs

    project.configure(**study)
    project.run("results/s/seed-1/scores.json")
    assert not (project.folder / "results/s/seed-0").exists()
    project.run("results/tables.md")
    assert not pending()
    assert pending(seeds=[0, 1, 5])["fit"] == 1
    assert set(pending(metrics=["accuracy"])) == {"compare_seed", "compare", "tables"}
    assert pending(folds=4)["fit"] == 2
    assert set(pending_after_editing("src/leakworth/metrics.py")) == {"compare_seed", "compare", "tables"}
    assert not pending_after_editing("src/leakworth/models/network.py")
    assert pending_after_editing("src/leakworth/models/tabular.py")["fit"] == 2
    assert pending_after_editing("scripts/split.py")["split"] == 2

    os.utime(table)
    assert not pending()
    table.write_bytes(table.read_bytes().replace(b"P000", b"P001"))
    os.utime(table, (1, 1))
    assert pending()["fit"] == 2


def test_a_table_from_a_loader_and_without_groups_is_not_called_clean(project):
    loader = (
        "from sklearn.datasets import load_iris\ndef load(step):\n    return load_iris(as_frame=True).frame[::step]"
    )
    (project.folder / "mine.py").write_text(loader)
    project.configure(
        table={"loader": "mine.py:load", "params": {"step": 2}}, target="target", models="linear", seeds=0
    )
    project.run("results/tables.md")
    assert "nothing was priced" in project.read("tables.md")
    assert "| rows | 75 |" in project.read("tables.md")


def test_the_published_ham10000_figures_come_out_exactly(project, root, real_data):
    (project.folder / "data").symlink_to(real_data)
    project.run("leakage", configs=[root / "config/ham10000.yaml", root / "config/ham10000-local.yaml"])
    page = project.read("leakage.md")
    for figure in ["10,015", "7,470", "1,956 (26.2%)", "4,501 (44.9%)", "group | 6 |", "nv, 66.9%"]:
        assert figure in page
    assert "| 8,012 | 2,003 | 38.3% (36.5 to 40.0) | 785 of 2,003 |" in page
    assert "| 8,011 | 2,004 | 0.0% (0.0 to 0.0) | 0 of 2,032 |" in page
    recorded = json.loads((root / "resources/recorded/ham10000-leakage.json").read_text())
    assert json.loads(project.read("ham10000/leakage.json")) == recorded
