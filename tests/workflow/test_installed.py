import os
import subprocess
import sys
import zipfile

WITHOUT_EXTRAS = """
from importlib.machinery import PathFinder
find, extras = PathFinder.find_spec, {"torch", "torchvision", "safetensors", "huggingface_hub"}
PathFinder.find_spec = lambda name, *place: None if name in extras else find(name, *place)
"""


def test_the_wheel_runs_the_default_studies_from_any_folder_without_torch(root, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=root, check=True)
    site, folder = tmp_path / "site packages", tmp_path / "my work"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
        assert not [name for name in wheel.namelist() if "docs/" in name or "recorded" in name]
    folder.mkdir()
    (site / "sitecustomize.py").write_text(WITHOUT_EXTRAS)

    def run(*arguments):
        command = [sys.executable, "-m", "leakworth", "run", *arguments]
        return subprocess.run(
            command, cwd=folder, env=os.environ | {"PYTHONPATH": str(site)}, capture_output=True, text=True
        )

    done = run()
    assert done.returncode == 0, done.stderr
    assert str(site) in done.stderr
    page = (folder / "results/tables.md").read_text()
    verdicts = [line for line in page.partition("\n## ")[0].splitlines() if line.startswith("- ")]
    assert ["above zero" in line for line in verdicts] == [True, False, True, True]
    assert ["generated" in line for line in verdicts] == [True, False, True, True]
    assert "## Dose and response" in page
    report = (folder / "results/report.html").read_text()
    assert all(part in report for part in ("data:image/jpeg", "<h3>Look-ahead</h3>", "Dose and response"))
    assert "Nothing to be done" in run().stderr

    refused = run("config/config.yaml", "config/cnn.yaml")
    assert (refused.returncode, '".[torch]"' in refused.stderr, "rule " in refused.stderr) == (3, True, False)
    assert 'label = "fit' in run("--dag", "dot", "config/ham10000.yaml").stdout
    assert run("--dry-run", "config/har.yaml").returncode == 0
    (folder / "leakworth.yaml").write_text("studies: [")
    assert run().returncode == 3
