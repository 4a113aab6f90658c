import re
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

    def run(self, *arguments, expect=0, configs=("my.yaml",)):
        command = [sys.executable, "-m", "snakemake", "-s", self.workflow / "Snakefile", "-c2", *arguments]
        command += ["--configfile", *configs] if configs else []
        done = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == expect, done.stdout
        return done.stdout

    def pending(self, target="results/tables.md"):
        """How many jobs of each rule a run would start."""
        return Counter(re.findall(r"^(?:local)?rule (\w+):", self.run(target, "--dry-run"), re.MULTILINE))

    def read(self, name):
        return (self.folder / "results" / name).read_text()


@pytest.fixture
def project(tmp_path, root):
    return Project(tmp_path / "my folder", root)
