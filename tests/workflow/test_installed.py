import os
import subprocess
import sys
import zipfile


def test_the_wheel_runs_the_default_studies_from_any_folder(root, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=root, check=True)
    site, folder = tmp_path / "site packages", tmp_path / "my work"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    folder.mkdir()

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

    assert run("--dry-run", "config/har.yaml").returncode == 0
    (folder / "leakworth.yaml").write_text("studies: [")
    assert run().returncode == 3
