"""The table that opens a report: a line for each study."""

from leakworth.errors import listing
from leakworth.plan.plan import UNTOUCHED
from leakworth.price.results import DescribedQuestion, StudyResult
from leakworth.price.standing import Standing
from leakworth.render import advice, words
from leakworth.render.grids import Grid

HEADER = ["study", "score", "as evaluated", "correct (95% interval)", "largest leak", "open questions"]
OVERVIEW_WORDS = (
    "Each line is about the model that seemed best. As evaluated is on your own split where there is one, and else "
    "with every leak open. A point is a hundredth."
)


def overview(studies: list[StudyResult]) -> Grid:
    return Grid(HEADER, [_line(Standing.each(study)[0]) for study in studies])


def _line(one: Standing) -> list[str]:
    study, asked = one.study, advice.open_questions(one.study)
    largest = [f"{leak.name}, {words.amount(gain, one.metric)}" for leak in one.leaks if (gain := one.gain(leak))]
    return [
        words.title(study),
        f"{one.metric.words} of {one.name}" + ", on your split" * (one.evaluated == UNTOUCHED),
        words.arm_score(one, one.evaluated),
        advice.correct_score(one, "") + ", for now" * bool(one.questions),
        largest[0] if largest else "one that cannot be closed" if study.left_open else "none known",
        listing((_question(one, question) for question in asked), 4) or "none",
    ]


def _question(one: Standing, question: DescribedQuestion) -> str:
    """The correct score has the closed ones closed already."""
    is_measured = question.is_priced and not question.is_closed and one.gain(question)
    return f"{question.name} ({words.arm_score(one, question.against)} if it leaks)" if is_measured else question.name
