import json
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest
import yaml


class Project:
    """A user's folder, in which the workflow is run."""

    def __init__(self, folder, workflow):
        self.folder, self.workflow = folder, workflow
        folder.mkdir(exist_ok=True)

    def configure(self, **study):
        (self.folder / "my.yaml").write_text(yaml.safe_dump({"studies": {"s": study}}))

    def use_a_copy_of_the_workflow(self):
        copy = self.folder.parent / "checkout"
        self.workflow = shutil.copytree(
            self.workflow, copy, ignore=shutil.ignore_patterns(".*", "results", "downloads")
        )

    def command(self, *arguments, configs=("my.yaml",)):
        command = [sys.executable, "-m", "snakemake", "-s", self.workflow / "Snakefile", "-c2", *arguments]
        return command + (["--configfile", *configs] if configs else [])

    def run(self, *arguments, expect=0, under=(), **options):
        command = [*under, *self.command(*arguments, **options)]
        done = subprocess.run(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600
        )
        assert done.returncode == expect, done.stdout
        return done.stdout

    def pending(self, target="results/tables.md"):
        """How many jobs of each rule a run would start."""
        return Counter(re.findall(r"^(?:local)?rule (\w+):", self.run(target, "--dry-run"), re.MULTILINE))

    def read(self, name):
        return (self.folder / "results" / name).read_text()

    def numbers(self, name="s/seed-0/scores.json"):
        return {model: {**figures, "fits": None} for model, figures in json.loads(self.read(name))["models"].items()}


@pytest.fixture
def project(tmp_path, root):
    return Project(tmp_path / "my folder", root)
