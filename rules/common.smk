# What all rules share: the checked config, the `stage` command, fingerprints and exit codes.

import json
import os
import re
import shutil
import sys
from pathlib import Path

ROOT = Path(workflow.basedir)
ENVIRONMENT = ROOT / "envs" / "leakworth.yaml"
FAILED = Path(".snakemake", "leakworth", "failures").absolute()
DIGESTS = Path(".snakemake", "leakworth", "digests")

# In a checkout the rules, the scripts and the library must be of one version, whatever pip installed.
sys.path.insert(0, str(ROOT / "src"))

from leakworth.config import parse_config
from leakworth.design import Design
from leakworth.errors import InputError
from leakworth.roles import Roles
from leakworth.stage import FAILURES, failures
from leakworth.staleness import code_fingerprint, data_fingerprint, function_fingerprint


def stop(code, message):
    print(f"\nleakworth stopped (exit code {code}).\n{message}", file=sys.stderr)
    sys.exit(code)


try:
    CONFIG = parse_config(config, " + ".join(map(str, workflow.configfiles)) or "--config")
except InputError as error:
    stop(error.exit_code, error)
STUDIES, SOURCES = CONFIG.studies, CONFIG.sources

os.environ.update(
    {
        FAILURES: str(FAILED),
        "LEAKWORTH_PYTHON": sys.executable,
        "LEAKWORTH_ROOT": str(ROOT),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT / "src"), os.getenv("PYTHONPATH")])),
        # glibc otherwise hands every large tensor back to the kernel and faults it in again.
        "MALLOC_MMAP_THRESHOLD_": str(1 << 28),
        "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
    }
)
# `stage NAME` runs scripts/NAME.py. No path is in a rule's text, so moving the checkout reruns nothing.
shell.prefix('set -euo pipefail; stage() ("$LEAKWORTH_PYTHON" -P "$LEAKWORTH_ROOT/scripts/$1.py" "${{@:2}}"); ')


wildcard_constraints:
    study="|".join(map(re.escape, STUDIES)),
    seed=r"0|[1-9]\d*",
    design="[a-z]+",
    model="[^/]+",
    folds=r"all|\d+",


onstart:
    shutil.rmtree(FAILED, ignore_errors=True)
    FAILED.mkdir(parents=True)


onerror:
    # Snakemake itself would exit 1, whatever the job's code.
    stop(*failures(FAILED))


def code(script, *modules):
    """A param that changes with a script or anything that it imports."""
    return code_fingerprint(ROOT / "scripts" / f"{script}.py", *modules)


def settings(choose):
    """A param that holds a study's settings for one stage, as JSON."""
    return lambda wildcards: json.dumps(choose(STUDIES[wildcards.study], wildcards), sort_keys=True)


def labelling(study, wildcards):
    return {"study": wildcards.study, "description": study.description, "generated": study.is_generated}


def receipts(choose):
    """An input of the receipts for some of a study's sources."""
    return lambda wildcards: [
        rules.fetch_source.output.receipt.format(source=source.key)
        for source in choose(STUDIES[wildcards.study])
        if source
    ]


def local_data(wildcards):
    source = SOURCES[wildcards.source]
    return None if source.is_url or source.is_example else data_fingerprint(source.path, DIGESTS)


def loader_code(wildcards):
    loader = STUDIES[wildcards.study].table.loader
    return loader and function_fingerprint(loader)


def model_of(wildcards):
    return {model.label: model for model in STUDIES[wildcards.study].models}[wildcards.model]


def folds_of(wildcards):
    return list(range(STUDIES[wildcards.study].fold_count)) if wildcards.folds == "all" else [wildcards.folds]


def training(pattern, name, seeds):
    """A file of each training job: one per fold for a network, and one per seed for a cheap model."""
    study = STUDIES[name]
    return [
        pattern.format(study=name, seed=seed, design=study.design, model=model.label, folds=folds)
        for model in study.models
        for seed in seeds
        for folds in (range(study.fold_count) if model.is_network else ["all"])
    ]


def compared(wildcards):
    """The inputs for comparing one seed, or else all of the study's seeds."""
    name, study = wildcards.study, STUDIES[wildcards.study]
    seeds = [wildcards.seed] if "seed" in wildcards.keys() else study.seeds
    return {
        "sources": receipts(lambda study: study.sources)(wildcards),
        "splits": expand(rules.split.output.split, study=name, seed=seeds, design=study.design),
        "audits": expand(rules.audit.output.audit, study=name, seed=seeds, design=study.design),
        "predictions": training(rules.fit.output.predictions, name, seeds),
        "records": training(rules.fit.output.record, name, seeds),
    }
