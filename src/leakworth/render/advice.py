"""For a reader who has not seen the config: which score to believe, what to do, and a methods paragraph."""

from leakworth.errors import listing
from leakworth.render import words
from leakworth.stages.files import Record


def is_shown(study: Record, leak: Record) -> bool:
    """Whether some model's interval lies above zero."""
    gains = (model["inflation"].get(leak["name"]) for model in study["models"].values())
    return any((gain[study["metrics"][0]["name"]]["interval"] or [0])[0] > 0 for gain in gains if gain)


def status(study: Record) -> tuple[str, str]:
    """A style, and a few words."""
    if any(is_shown(study, leak) for leak in study["leaks"]):
        return "failed", "a leak inflates the score"
    if study["left_open"]:
        return "WARNING", "a leak may be open"
    return ("INFO", "no inflation shown") if study["leaks"] else ("WARNING", "nothing priced")


def belief(study: Record) -> str:
    metric = study["metrics"][0]
    scores = [
        f"{words.score(words.mean(model['scores']['correct'][metric['name']]))} for {name}"
        for name, model in study["models"].items()
    ]
    hedge = ", at most" if study["left_open"] else ""
    arm = f"the correct arm, split {study['arms']['correct']}"
    return f"{words.sentence_case(metric['words'])} {listing(scores, 6)}{hedge}: {arm}."


def actions(study: Record) -> list[str]:
    advice = [leak["advice"] for leak in words.ranked(study) if leak["arm"] != leak["against"]]
    priced = {leak["name"] for leak in study["leaks"]}
    for finding in study["report"]["findings"] if study["report"] else []:
        if finding["check"] == "dominant_features" and (
            strong := [name for name in finding["columns"] if name not in priced]
        ):
            advice.append(f"If any of {listing(strong)} is not known at the time of prediction, name it as a suspect.")
    return list(dict.fromkeys(advice))


def methods(study: Record) -> str:
    folds = len(study["overlap"]["correct"]) // len(study["seeds"])
    version = next((name for name in study["versions"] if name.startswith("leakworth")), "leakworth")
    interval = (
        "Student's t intervals over the seeds"
        if study["design"] == "holdout"
        else "95% intervals from a jackknife over groups or blocks of time, widened for the variation between fits"
    )
    prices = "; ".join(words.price(study, leak, most_models=99) for leak in words.ranked(study))
    return (
        f"We measured data leakage with {version}, under its {study['design']} design. "
        f"Our models ({listing(study['models'], 20)}) predicted {study['corpus']['target']} "
        f"for {study['corpus']['rows']:,} rows, split {study['arms']['correct']}, "
        f"with {folds} {'fold' if folds == 1 else 'folds'} at each of {len(study['seeds'])} "
        f"{'seed' if len(study['seeds']) == 1 else 'seeds'}. "
        + (
            "Each leak was reopened in an arm of its own, with the same hyperparameters, and priced as the difference "
            f"in score, with {interval}. {words.sentence_case(prices)}."
            if prices
            else "No leak was named or found, so none was priced."
        )
    )
