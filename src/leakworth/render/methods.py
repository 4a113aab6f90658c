"""A paragraph for a paper's methods."""

from leakworth.errors import and_list, listing
from leakworth.plan.plan import CORRECT
from leakworth.price.results import StudyResult
from leakworth.price.standing import Standing
from leakworth.render import advice, words

EVERY = 99


def methods(study: StudyResult) -> str:
    standings, seeds, folds = Standing.each(study), study.seeds, study.overlap[CORRECT]
    version = next((name for name in study.versions if name.startswith("leakworth")), "leakworth")
    models = [
        f"{name} ({one.fits.words})" if one.fits and one.fits.words else name for name, one in study.models.items()
    ]
    tested, rows = round(sum(fold.test for fold in folds) / len(seeds)), study.corpus.rows
    interval = (
        "Student's t intervals over the seeds"
        if study.design == "holdout"
        else "95% intervals from a jackknife over groups or blocks of time, with a term for the variance of training"
    )
    prices = "; ".join(words.price(study, leak, EVERY) for leak in study.ranked)
    scores = and_list(f"{advice.correct_score(one)} for {one.name}" for one in standings)
    assumed = advice.conditions([question for question in study.questions if question.is_closed])
    doubts = [words.price(study, each, EVERY) for each in advice.open_questions(study) if not each.is_closed]
    sentences = [
        f"We measured data leakage with {version}, under its {study.design} design.",
        f"We predicted {study.corpus.target} for {f'{tested:,} of ' * (tested != rows)}{rows:,} rows "
        f"with {and_list(models)}, split {study.arms[CORRECT]}, "
        f"in {len(folds) // len(seeds)} {'fold' if len(folds) == len(seeds) else 'folds'} "
        f"at {'each of the seeds' if seeds[1:] else 'the seed'} {listing(seeds, EVERY)}.",
        "Each leak was reopened in an arm of its own, with the same hyperparameters, and priced as the difference "
        f"in score, with {interval}. {words.sentence_case(prices)}."
        if prices
        else "No leak was priced.",
        "No search was made for leaks that we had not named." * (not study.has_searched),
        f"With every known leak closed, {study.metrics[0].words} was {scores}"
        f"{f', on {study.arms[arm]}' if (arm := standings[0].correct) != CORRECT else ''}.",
        f"That assumes that {assumed}." * bool(assumed),
        f"Left open in that score: {'; '.join(doubts)}." * bool(doubts),
        f"It is a bound, since a leak could not be closed. {' '.join(study.left_open)}" * bool(study.left_open),
    ]
    return " ".join(filter(None, sentences))
