"""Where a study's numbers came from."""

from leakworth.stages.fetch import Receipt
from leakworth.stages.files import Record


def describe_source(receipt: Receipt) -> Record:
    source = receipt.source
    pinned = [f"{algorithm.upper()} {digest}" for algorithm, digest in source.pins.items()]
    return {"name": source.path.name, "sha256": receipt.sha256, "pinned": pinned}


def describe_fits(jobs: list[Record]) -> Record:
    """One model's training jobs, summed up."""
    return {key: jobs[0][key] for key in ("params", "sees", "parameters")} | {
        "fits": sum(job["fits"] for job in jobs),
        "seconds": sum(job["seconds"] for job in jobs),
        "processors": sorted({job["processor"] for job in jobs}),
    }


def describe_software(jobs: list[Record]) -> Record:
    """Every machine and version that took part, since seeds may have been trained at different times."""
    versions = {f"{name} {version}" for job in jobs for name, version in job["versions"].items()}
    return {"machines": sorted({job["machine"] for job in jobs}), "versions": sorted(versions, key=str.lower)}
