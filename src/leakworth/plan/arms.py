"""Plan the arms: the correct one closes every known leak, and each leaky one reopens one."""

from dataclasses import replace
from typing import Any

import numpy as np

from leakworth.data.folds import Fold
from leakworth.data.parts import TRAIN_VS_TEST
from leakworth.data.table import Table
from leakworth.errors import listing
from leakworth.plan.dealers import Dealer, Forward, choose_dealer
from leakworth.plan.dealing import some_of
from leakworth.plan.plan import (
    AS_COMPUTED,
    BY_ROW,
    CORRECT,
    MATCHED_LEAKY,
    MATCHED_WHOLE,
    OWN_LEAKY,
    OWN_REPAIRED,
    SHUFFLED,
    UNTOUCHED,
    Arm,
    Inputs,
    Leak,
    Plan,
)
from leakworth.plan.screen import Screen, timeless
from leakworth.relations.relation import Relation
from leakworth.settings.design import Design

TOLERATED_SHORTAGE = 0.1  # of a user's split's relatives, that may leave for want of unrelated rows


def plan_arms(table: Table, screen: Screen, design: Design, seed: int) -> Plan:
    dealer = choose_dealer(table, screen, design, seed)
    inputs = Inputs(hidden=tuple(name for columns in screen.suspects for name in columns))
    plan = Plan(seed, design.design, {CORRECT: Arm(dealer.correct, inputs, is_sound=True)})
    levels, steady = len(table.levels), timeless(screen.relations, table)
    for relation in [*reversed(steady[:levels]), *steady[levels:]]:
        _add_relation(plan, relation, screen.kept_whole(relation), dealer)
    if isinstance(dealer, Forward):
        _add(plan, Leak("time", "time", SHUFFLED), dealer.shuffled())
        plan.leaks += [Leak(each.name, each.kind, SHUFFLED) for each in screen.relations if each not in steady]
    for columns in screen.suspects:
        hidden = tuple(other for other in inputs.hidden if other not in columns)
        _add(plan, Leak(listing(columns), "column", f"with {listing(columns)}"), hidden=hidden)
    for step in dict.fromkeys(design.preprocess):
        _add(plan, Leak(step, "preprocessing", f"global {step}"), global_step=step)
    if table.lookahead:
        _add(plan, Leak("look-ahead", "lookahead", AS_COMPUTED if table.looking_ahead else CORRECT), as_computed=True)
    if table.split:
        _add_own_split(plan, table, screen)
    if screen.recovered:  # the price that the study would get if it had no ids, and matched its images instead
        alone = Screen.of([screen.recovered], table, design.fold_share)
        dealer = choose_dealer(table, alone, design, seed)
        plan.arms[MATCHED_WHOLE] = Arm(dealer.correct, inputs)
        _add(
            plan,
            Leak(screen.recovered.name, "duplicates", MATCHED_LEAKY, MATCHED_WHOLE),
            dealer.divided([], screen.recovered),
        )
    names = [leak.name for leak in plan.leaks]  # a column may be called "time" or "scale"
    plan.leaks = [
        replace(leak, name=f"{leak.name} ({leak.kind})") if names.count(leak.name) > 1 else leak for leak in plan.leaks
    ]
    return plan


def _add(plan: Plan, leak: Leak, folds: list[Fold] | None = None, **changes: Any) -> None:
    correct = plan.arms[CORRECT]
    plan.arms.setdefault(leak.arm, Arm(folds or correct.folds, replace(correct.inputs, **changes)))
    plan.leaks.append(leak)


def _add_relation(plan: Plan, relation: Relation, kept: list[Relation], dealer: Dealer) -> None:
    if not (folds := dealer.divided(kept, relation)):
        plan.leaks.append(Leak(relation.name, relation.kind, CORRECT))
        return
    finer = " and ".join(other.name for other in kept if other.kind == "groups")
    own_arm = {"groups": f"by {finer}", "duplicates": relation.name, "related": f"across {relation.name}"}
    _add(plan, Leak(relation.name, relation.kind, own_arm[relation.kind] if kept else BY_ROW), folds)


def repaired(table: Table, screen: Screen, folds: list[Fold]) -> list[Fold]:
    """The folds without the training rows that leak."""
    return [Fold(screen.relatives.unrelated(table.safely_before(*fold), fold.test), fold.test) for fold in folds]


def _add_own_split(plan: Plan, table: Table, screen: Screen) -> None:
    own = table.own_folds
    folds = [own[TRAIN_VS_TEST]] if TRAIN_VS_TEST in own else list(own.values())
    plan.arms[UNTOUCHED] = Arm(folds, Inputs(as_computed=True))
    leak = Leak("own split", "split", OWN_LEAKY, OWN_REPAIRED)

    sound, random = repaired(table, screen, folds), np.random.default_rng([plan.seed, 1])
    swapped = [_swap(fold, kept.train, table.strata, random) for fold, kept in zip(folds, sound, strict=True)]
    given, strangers = (sum(len(fold.train) for fold in each) for each in (folds, sound))
    staying = sum(len(np.setdiff1d(leaky.train, kept.train)) for leaky, kept in zip(swapped, sound, strict=True))
    if strangers == given:
        plan.leaks.append(replace(leak, arm=UNTOUCHED, against=UNTOUCHED))
    elif staying < (1 - TOLERATED_SHORTAGE) * (given - strangers) or not all(len(fold.train) for fold in sound):
        stand_in = next(arm for arm in (BY_ROW, SHUFFLED, *(other.arm for other in plan.leaks)) if arm in plan.arms)
        plan.leaks.append(replace(leak, arm=stand_in, against=CORRECT))
    else:
        plan.arms[leak.against] = replace(plan.arms[CORRECT], folds=sound)
        _add(plan, leak, swapped)


def _swap(fold: Fold, strangers: np.ndarray, strata: np.ndarray, random: np.random.Generator) -> Fold:
    """As many training rows of each stratum as the strangers have, with relatives wherever they fit."""
    relatives, chosen = np.setdiff1d(fold.train, strangers), []
    for stratum, room in enumerate(np.bincount(strata[strangers], minlength=strata.max() + 1)):
        chosen.append(some_of(relatives[strata[relatives] == stratum], room, random))
        chosen.append(some_of(strangers[strata[strangers] == stratum], room - len(chosen[-1]), random))
    return Fold(np.sort(np.concatenate(chosen)), fold.test)
