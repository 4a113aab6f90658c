"""For a reader who has not seen the config: which score to believe, what to do, and a methods paragraph."""

from leakworth.errors import listing
from leakworth.plan.plan import CORRECT
from leakworth.price.results import StudyResult
from leakworth.render import words


def status(study: StudyResult) -> tuple[str, str]:
    """A style, and a few words."""
    if any(gain.interval and gain.interval[0] > 0 for leak in study.leaks for gain in study.gains(leak).values()):
        return "failed", "a leak inflates the score"
    if study.left_open:
        return "WARNING", "a leak may be open"
    return ("INFO", "no inflation shown") if study.leaks else ("WARNING", "nothing priced")


def belief(study: StudyResult) -> str:
    metric = study.metrics[0]
    scores = [f"{words.score(model.score(CORRECT, metric.name))} for {name}" for name, model in study.models.items()]
    hedge = ", at most" if study.left_open else ""
    arm = f"the correct arm, split {study.arms[CORRECT]}"
    return f"{words.sentence_case(metric.words)} {listing(scores, 6)}{hedge}: {arm}."


def actions(study: StudyResult) -> list[str]:
    advice = [leak.advice for leak in study.ranked if leak.is_priced]
    priced = {leak.name for leak in study.leaks}
    for finding in study.report.findings if study.report else []:
        if finding.check == "dominant_features" and (
            strong := [name for name in finding.columns if name not in priced]
        ):
            advice.append(f"If any of {listing(strong)} is not known at the time of prediction, name it as a suspect.")
    return list(dict.fromkeys(advice))


def methods(study: StudyResult) -> str:
    folds = len(study.overlap[CORRECT]) // len(study.seeds)
    version = next((name for name in study.versions if name.startswith("leakworth")), "leakworth")
    interval = (
        "Student's t intervals over the seeds"
        if study.design == "holdout"
        else "95% intervals from a jackknife over groups or blocks of time, widened for the variation between fits"
    )
    prices = "; ".join(words.price(study, leak, most_models=99) for leak in study.ranked)
    return (
        f"We measured data leakage with {version}, under its {study.design} design. "
        f"Our models ({listing(study.models, 20)}) predicted {study.corpus.target} "
        f"for {study.corpus.rows:,} rows, split {study.arms[CORRECT]}, "
        f"with {folds} {'fold' if folds == 1 else 'folds'} at each of {len(study.seeds)} "
        f"{'seed' if len(study.seeds) == 1 else 'seeds'}. "
        + (
            "Each leak was reopened in an arm of its own, with the same hyperparameters, and priced as the difference "
            f"in score, with {interval}. {words.sentence_case(prices)}."
            if prices
            else "No leak was named or found, so none was priced."
        )
    )
