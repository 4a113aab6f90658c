"""Plan the arms: the correct one closes every known leak, and each leaky one reopens one."""

from dataclasses import replace

import numpy as np

from leakworth.data.folds import Fold
from leakworth.data.ids import linked
from leakworth.data.parts import part_pairs
from leakworth.data.table import Samples
from leakworth.errors import listing
from leakworth.plan.dealers import Dealer, Forward, choose_dealer
from leakworth.plan.dealing import some_of, unrelated
from leakworth.plan.plan import BY_ROW, CORRECT, UNTOUCHED, Arm, Inputs, Leak, Plan
from leakworth.plan.screen import Screen
from leakworth.settings.design import Design

STEP_WORDS = {
    "target_encode": "target encoding",
    "impute": "imputation",
    "scale": "scaling",
    "select": "feature selection",
    "oversample": "oversampling",
    "pipeline": "the pipeline's preprocessing",
}
TOLERATED_SHORTAGE = 0.1  # of a user's split's relatives, that may leave for want of unrelated rows


def plan_arms(samples: Samples, screen: Screen, design: Design, seed: int) -> Plan:
    units = screen.units(samples)
    dealer = choose_dealer(samples, units, design, seed)
    words = f"by {' and '.join([*samples.levels, *screen.copies, *['time'] * bool(samples.time)]) or 'row'}"
    inputs = Inputs(hidden=tuple(name for columns in screen.suspects for name in columns))
    plan = Plan(seed, design.design, {CORRECT: Arm(words, dealer.correct, inputs, is_sound=True)})
    _add_relatives(plan, samples, screen, dealer)
    if isinstance(dealer, Forward):
        cause, advice = "shuffling time instead of training on the past", "Train on the past only."
        _add(plan, Leak("time", "time", cause, advice, "shuffled"), "time shuffled", dealer.shuffled())
    _add_inputs(plan, samples, screen, design)
    if samples.split:
        _add_own_split(plan, samples, units)
    if screen.recovered is not None and design.design == "paired":
        _add_recovered(plan, choose_dealer(samples, screen.recovered, design, seed), len(samples))
    names = [leak.name for leak in plan.leaks]  # a column may be called "time" or "scale"
    plan.leaks = [
        replace(leak, name=f"{leak.name} ({leak.kind})") if names.count(leak.name) > 1 else leak for leak in plan.leaks
    ]
    return plan


def _add(plan: Plan, leak: Leak, words: str, folds: list[Fold] | None = None, **changes: object) -> None:
    correct = plan.arms[CORRECT]
    plan.arms[leak.arm] = Arm(words, folds or correct.folds, replace(correct.inputs, **changes))  # type: ignore[arg-type]
    plan.leaks.append(leak)


def _add_relatives(plan: Plan, samples: Samples, screen: Screen, dealer: Dealer) -> None:
    """The ladder from rows up through nested groups, and then each kind of copy."""
    rows, names, copies = len(samples), list(samples.levels), list(screen.copies.values())
    rungs = []  # the leak, what its arm keeps whole, and the codes of that
    for at, name in reversed(list(enumerate(names))):
        finer = names[at + 1 :]
        pieces = linked([*map(samples.levels.__getitem__, finer), *copies], rows) if finer else np.arange(rows)
        by = " and ".join(finer) or "row"
        cause = f"splitting by {by} instead of by {' and '.join(names[: at + 1])}"
        rungs.append((Leak(name, "groups", cause, f"Split by {names[0]}.", f"by {by}"), by, pieces))
    for name in screen.copies:
        others = {other: codes for other, codes in (samples.levels | screen.copies).items() if other != name}
        leak = Leak(name, "duplicates", f"letting {name} cross the split", "Keep each set of copies on one side.", name)
        rungs.append((leak, " and ".join(others) or "row", linked(list(others.values()), rows)))

    units = screen.units(samples)
    for leak, by, pieces in rungs:
        if pieces.max() == units.max():
            note = (
                f"no two rows share a {leak.name}" if by == "row" else f"splitting by {by} already keeps them together"
            )
            plan.leaks.append(replace(leak, arm=CORRECT, note=note))
        else:
            _add(plan, replace(leak, arm=BY_ROW) if by == "row" else leak, f"by {by}", dealer.divided(pieces))


def _add_inputs(plan: Plan, samples: Samples, screen: Screen, design: Design) -> None:
    hidden = plan.arms[CORRECT].inputs.hidden
    for columns in screen.suspects:
        name = listing(columns)
        leak = Leak(
            name, "column", f"using {name}", f"Drop {name}, unless known at the time of prediction.", f"with {name}"
        )
        _add(plan, leak, leak.arm, hidden=tuple(other for other in hidden if other not in columns))
    for step in dict.fromkeys(design.preprocess):
        words = f"{STEP_WORDS[step]} on all rows"
        leak = Leak(step, "preprocessing", f"fitting {words}", "Fit that step inside each fold.", f"global {step}")
        _add(plan, leak, words, global_step=step)
    if samples.lookahead:
        names = listing(samples.looking_ahead) or "the features"
        advice = "Compute the features from the past only."
        leak = Leak("look-ahead", "lookahead", f"look-ahead in {names}", advice, "as computed", note=samples.lookahead)
        if samples.looking_ahead:
            _add(plan, leak, "features as computed", as_computed=True)
        else:
            plan.leaks.append(replace(leak, arm=CORRECT))


def _add_own_split(plan: Plan, samples: Samples, units: np.ndarray) -> None:
    pairs = {name: Fold(*sides) for name, sides in part_pairs(samples.table[samples.split]).items()}
    folds = [pairs["train vs test"]] if "train vs test" in pairs else list(pairs.values())
    plan.arms[UNTOUCHED] = Arm("your split as it is", folds, Inputs(as_computed=True))
    cause = "keeping the test rows' relatives in the training rows of your split"
    leak = Leak(
        "own split", "split", cause, "Repair it with `leakworth split`.", "own split, leaky", "own split, repaired"
    )

    repaired = [Fold(unrelated(samples.safely_before(train, test), test, units), test) for train, test in folds]
    random = np.random.default_rng([plan.seed, 1])
    swapped = [
        _swap(fold, kept.train, samples.outcome.strata, random) for fold, kept in zip(folds, repaired, strict=True)
    ]
    given, strangers = (sum(len(fold.train) for fold in each) for each in (folds, repaired))
    staying = sum(len(np.setdiff1d(leaky.train, kept.train)) for leaky, kept in zip(swapped, repaired, strict=True))
    if strangers == given:
        plan.leaks.append(
            replace(leak, arm=UNTOUCHED, against=UNTOUCHED, note="no test row has a relative in training")
        )
    elif staying < (1 - TOLERATED_SHORTAGE) * (given - strangers) or not all(len(fold.train) for fold in repaired):
        share = f"only {strangers / given:.0%} of its training rows are unrelated to its test rows"
        note = f"{share}, so the paired design stands in"
        stand_in = next(arm for arm in (BY_ROW, "shuffled", *(other.arm for other in plan.leaks)) if arm in plan.arms)
        cause = f"a split like yours ({plan.arms[stand_in].words})"
        plan.leaks.append(replace(leak, cause=cause, arm=stand_in, against=CORRECT, note=note))
    else:
        plan.arms[leak.against] = replace(plan.arms[CORRECT], words="your split, less the relatives", folds=repaired)
        _add(plan, leak, "your split, less as many unrelated rows", swapped)


def _swap(fold: Fold, strangers: np.ndarray, strata: np.ndarray, random: np.random.Generator) -> Fold:
    """As many training rows of each stratum as the strangers have, with relatives wherever they fit."""
    relatives, chosen = np.setdiff1d(fold.train, strangers), []
    for stratum, room in enumerate(np.bincount(strata[strangers], minlength=strata.max() + 1)):
        chosen.append(some_of(relatives[strata[relatives] == stratum], room, random))
        chosen.append(some_of(strangers[strata[strangers] == stratum], room - len(chosen[-1]), random))
    return Fold(np.sort(np.concatenate(chosen)), fold.test)


def _add_recovered(plan: Plan, dealer: Dealer, rows: int) -> None:
    """The price that the study would get if it had no ids, and matched its images instead."""
    cause = "splitting by row instead of by algorithm-matched images"
    leak = Leak(
        "matched images", "duplicates", cause, "Keep matched images on one side.", "matched, leaky", "matched, whole"
    )
    plan.arms[leak.against] = Arm("by matched images alone", dealer.correct, plan.arms[CORRECT].inputs)
    _add(plan, leak, "by row", dealer.divided(np.arange(rows)))
