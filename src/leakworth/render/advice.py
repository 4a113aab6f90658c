"""For a reader who has not seen the config: what the score is, what it rests on, and what to do."""

from leakworth.errors import and_list
from leakworth.plan.plan import CORRECT, UNTOUCHED
from leakworth.price.results import DescribedQuestion, StudyResult
from leakworth.price.standing import Standing
from leakworth.render import words
from leakworth.render.grids import Grid

MOST_MODELS = 3  # in a headline


def status(study: StudyResult) -> tuple[str, str]:
    """A style, and a few words."""
    standings, asked = Standing.each(study), {question.name for question in study.questions}
    priced = [(one, leak) for one in standings for leak in one.leaks]
    shown = {leak.name for one, leak in priced if (gain := one.gain(leak)) and gain.interval and gain.interval[0] > 0}
    if shown:
        return "failed", f"a {'leak' if shown - asked else 'likely leak'} inflates the score"
    doubts = {
        "a leak is still open": bool(study.left_open),
        "a leak may inflate the score": any(one.moves(leak) for one, leak in priced),
        "a question is open": any(one.questions for one in standings),
        "a leaking column was withheld": bool(study.withheld_giveaways),
        "nothing was learned": bool(priced) and all(one.learned_nothing(leak) for one, leak in priced),
        "not defined": any((gain := one.gain(leak)) and gain.estimate is None for one, leak in priced),
        "nothing priced": not (study.leaks or study.questions),
    }
    return next((("WARNING", doubt) for doubt, holds in doubts.items() if holds), ("INFO", "no inflation shown"))


def headline(study: StudyResult) -> str:
    """No score is the one to believe while a leak, or a question that moves it, is open."""
    standings, metric = Standing.each(study), study.metrics[0].words
    shown, rest = standings[:MOST_MODELS], len(standings) - MOST_MODELS
    more = f" The tables have {rest} more." if rest > 0 else ""
    bound = "A leak was found that cannot be closed, so the score is only a bound. " * bool(study.left_open)
    if any(one.questions for one in standings):
        scores = (f"{words.sentence_case(metric)} for {one.name}: {_either_way(one)}." for one in shown)
        return f"{bound}The score depends on what only you know. {' '.join(scores)}{more}"
    scores = (f"{correct_score(one)} for {one.name}" for one in shown)
    caveat = bound or "No leak was looked for, beside any that you named. " * (not study.has_searched)
    caveat = caveat or "No leak was named or found. " * (not study.leaks and not study.withheld_giveaways)
    opening = f"{caveat}{words.sentence_case(metric)}" if caveat else f"The score to believe: {metric}"
    arm = standings[0].correct
    where = f"split {study.arms[arm]}" if arm == CORRECT else f"on {study.arms[arm]}"
    guess = " That is no better than a guess." * all(one.is_on_floor(one.correct) for one in standings)
    return f"{opening} {and_list(scores)}, {where}.{guess}{more}"


def correct_score(one: Standing, interval_words: str = "95% interval ") -> str:
    return hedge(one) + words.arm_score(one, one.correct, interval_words)


def hedge(one: Standing) -> str:
    """What makes a score a bound, where it is one."""
    return ("at most " if one.metric.sign > 0 else "at least ") * bool(one.study.left_open)


def _either_way(one: Standing) -> str:
    """As in: 0.991 as it is; 0.842 if boat and body are not known in time."""
    closed = [each for each in one.study.questions if each.is_closed and one.gain(each)]
    asked = {question.name for question in one.study.questions}
    known = [leak.name for leak in one.leaks if leak.name not in asked and leak.kind != "split"]
    if one.evaluated == one.correct:
        parts = [f"{correct_score(one)} as it is"]
    else:
        given = [" with the leaks closed"] if known or not closed else []
        given += [f" if {conditions(closed)}"] if closed else []
        parts = [f"{words.arm_score(one, one.evaluated)} as it is", correct_score(one) + ",".join(given)]
    elsewhere = " in cross-validation" * (one.correct != CORRECT)
    further = [
        (words.arm_score(one, each.against) + elsewhere if each.is_priced else "not measured", each.condition)
        for each in one.questions
        if not each.is_closed
    ]
    if further[1:]:
        return f"{'; '.join(parts)}. From there, one at a time: {'; '.join(map(' if '.join, further))}"
    return "; ".join([*parts, *map((" if, besides, " if closed else " if ").join, further)])


def conditions(questions: list[DescribedQuestion]) -> str:
    columns = [question for question in questions if question.kind == "column"]
    late = [f"{and_list(each.name for each in columns)} are not known in time"] if columns[1:] else []
    return " and ".join([*late, *(each.condition for each in questions if not (late and each in columns))])


def questions(study: StudyResult, as_flags: bool = False) -> Grid:
    """Each is answered alone, with the rest as the correct arm has it."""
    standings, rows = Standing.each(study), []
    for question in study.questions:
        yes, no = (answer.flags if as_flags else answer.key for answer in (question.yes, question.no))
        for one in standings:
            if gain := one.gain(question):
                closed = words.arm_score(one, question.against, "")
                opened = words.arm_score(one, question.arm if question.is_closed else CORRECT)
                worth = words.amount(gain, one.metric) if question.is_priced else "not measured"
                worth += ", over shuffling the same rows" * (question.is_priced and question.kind == "time")
                is_known = question.is_priced or question.is_closed
                rows.append([question.asks, one.name, closed * is_known, opened, worth, yes, no])
    return Grid(["question", "model", "score if so", "score if not", "worth", "if so, set", "if not, set"], rows)


def open_questions(study: StudyResult) -> list[DescribedQuestion]:
    """Those that move some model's score."""
    standings = Standing.each(study)
    return [question for question in study.questions if any(question in one.questions for one in standings)]


def actions(study: StudyResult, as_flags: bool = False) -> list[str]:
    asked = {question.name for question in study.questions}
    own = [leak for leak in study.ranked if leak.is_priced and study.is_in_evaluation(leak)]
    advice = [leak.advice for leak in own if leak.name not in asked]
    advice += [words.answering(question, as_flags) for question in open_questions(study)]
    advice += map(words.unseen_giveaway, study.withheld_giveaways)
    if study.left_open:
        advice.append("Mend the leak that is still open where the data is made, and run again.")
    if not advice:
        kept = "Keep your split, and report" if study.evaluated == UNTOUCHED else "Report"
        advice.append(f"{kept} the score with its interval. Name any group, time or late column that the table hides.")
    return list(dict.fromkeys(advice))
