"""Leaks to plant in any table. Each returns the table, its target, its test rows and any options for the audit.

Or it returns None, where the leak cannot show. That is decided from the table alone, before any audit,
by the rules that docs/checks.md lists.
"""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

SHARE = 0.1  # of the test rows, that are copies
FEWEST_MARKED = 15


def is_quantity(y):
    return y.nunique() > 20


def _fine(X):
    return [name for name in X.select_dtypes("number") if X[name].nunique() > 20 and not X[name].hasnans]


def _is_roomy(X, spare=0):
    """Whether rows are so varied that fewer than one in 200 has an equal, even without its most varied columns."""
    return (
        X.drop(columns=X.nunique().nlargest(spare).index).duplicated().mean() < 0.005 if X.shape[1] > spare else False
    )


def _copied(X, y, is_test, random):
    rows = random.choice(np.flatnonzero(is_test), max(3, round(SHARE * is_test.sum())), replace=False)
    take = np.arange(len(X))
    take[rows] = random.choice(np.flatnonzero(~is_test), len(rows), replace=False)
    return X.iloc[take].reset_index(drop=True), y.iloc[take].reset_index(drop=True), rows


def exact_copies(X, y, is_test, random):
    return (*_copied(X, y, is_test, random)[:2], is_test) if _is_roomy(X) else None


def renamed_copies(X, y, is_test, random):
    if not _is_roomy(X):
        return None
    X, y, rows = _copied(X, y, is_test, random)
    ids = pd.Series([f"R{number:05}" for number in random.permutation(len(X))]).mask(X.index.isin([3, 7]))
    return X.assign(key=ids, exported=np.where(X.index.isin(rows), "2024-06-02", "2024-03-01")), y, is_test


def edited_copies(X, y, is_test, random):
    if X.T.drop_duplicates().shape[0] < 10 or not _is_roomy(X, spare=max(3, X.shape[1] // 3)):
        return None
    X, y, rows = _copied(X, y, is_test, random)
    answers = pd.Series(X.columns).groupby([name.rpartition("_")[0] or name for name in X]).agg(list).tolist()
    for row in rows:
        changed = answers[random.integers(len(answers))] if X.nunique().max() == 2 else [random.choice(X.columns)]
        X.loc[row, changed] = X.loc[random.integers(len(X)), changed]
    return X, y, is_test


def jittered_copies(X, y, is_test, random):
    if len(fine := _fine(X)) < 5:
        return None
    X, y, rows = _copied(X, y, is_test, random)
    spread = (X[fine].quantile(0.9) - X[fine].quantile(0.1)).to_numpy() / 2.56
    noise = 0.01 * spread * random.normal(size=(len(X), len(fine))) * X.index.isin(rows)[:, None]
    return X.assign(**dict((X[fine] + noise).items())), y, is_test


def rounded_copies(X, y, is_test, random):
    if len(fine := [name for name in _fine(X) if (X[name] % 1).any()]) < 5:
        return None
    X, y, rows = _copied(X, y, is_test, random)
    for name in fine:
        X.loc[rows, name] = X.loc[rows, name].map(lambda value: float(f"{value:.3g}")).astype("float32").astype(float)
    return X, y, is_test


def close_embeddings(X, y, is_test, random):
    """The table's own measurements stand in for a network's vectors."""
    if len(fine := _fine(X)) < 10:
        return None
    vectors = _copied((X[fine] - X[fine].mean()) / X[fine].std(), y, is_test, random)[0].to_numpy()
    return X, y, is_test, {"embeddings": vectors + 0.01 * random.normal(size=vectors.shape)}


def windows(X, y, is_test, random):
    """The most varied column, read as a signal."""
    if not (fine := _fine(X)):
        return None
    cut = np.lib.stride_tricks.sliding_window_view(X[X[fine].nunique().idxmax()].to_numpy(), 16)[::2]
    return pd.DataFrame(cut).add_prefix("t"), y[: len(cut)], random.random(len(cut)) < 0.2


def named_group(X, y, is_test, random):
    return X.assign(k=_copied(X.index.to_frame(), y, is_test, random)[0]), y, is_test, {"groups": "k"}


def named_time(X, y, is_test, random):
    times = np.argsort(np.argsort(is_test, kind="stable"))
    times[random.choice(np.flatnonzero(is_test))] = len(X) // 2
    return X.assign(t=times), y, is_test, {"times": "t"}


def _column(make, quantity):
    def plant(X, y, is_test, random):
        codes = y.to_numpy(float) if is_quantity(y) else pd.factorize(y, sort=True)[0]
        if quantity not in (None, is_quantity(y)) or (values := make(codes, random)) is None:
            return None
        return X.assign(**{random.choice(["extra", "extra_id", "code"]): values}), y, is_test

    return plant


def _of_one_class(codes, random, cover):
    rows = (codes == np.bincount(codes).argmin()) & (random.random(len(codes)) < cover)
    return rows if rows.sum() >= FEWEST_MARKED else None


def _marked(cover, mark):
    def make(codes, random):
        rows = _of_one_class(codes, random, cover)
        return None if rows is None else mark(rows, random)

    return _column(make, False)


def _noisy_label(codes, random):
    flipped = random.choice(len(codes), int(0.03 * np.bincount(codes).min()), replace=False)
    noisy = codes.copy()
    noisy[flipped] = (codes[flipped] + 1) % (codes.max() + 1)
    return np.array(list("qwertyuiop"))[noisy]


def _code(codes, random):
    return random.permutation(1000)[codes * 10 + random.integers(min(10, max(2, len(codes) // 50)), size=len(codes))]


def _partly(values, random):
    return np.where(random.random(len(values)) < 0.3, values, random.permutation(values))


def categories_together(X, y, is_test, random):
    if is_quantity(y):
        return None
    codes = pd.factorize(y)[0]
    count, parts = codes.max() + 1, random.integers(2, size=(2, len(X)))
    if 4 * count > len(X) / 10 or np.bincount(codes).min() < FEWEST_MARKED:
        return None
    letters = np.array(list("abcdefghij"))
    third = (codes + parts.sum(0)) % count
    return X.assign(ward=letters[parts[0]], shift=letters[parts[1]], tier=letters[third]), y, is_test


def _formula(make):
    def plant(X, y, is_test, random):
        if len(fine := [name for name in _fine(X) if X[name].min() > 0]) < 3 or len(X) < 2 * X.shape[1]:
            return None
        parts = X[random.choice(fine, 3, replace=False)]
        if parts.corr("spearman").abs().to_numpy()[np.triu_indices(3, 1)].max() > 0.9:
            return None  # then it is hardly a formula of several columns
        return X, make(*(parts[name] for name in parts)), is_test

    return plant


def _standard(*columns):
    return sum(column / column.std() for column in columns)


def _ratio(a, b, c):
    return (100 * (a / b) / (a / b).median()).round(1)


def unnamed_group(X, y, is_test, random):
    """Each of some rows becomes a subject with five visits, which keep its target and most of its cells."""
    subjects = random.permutation(np.arange(len(X)) // 5)
    if y[: len(X) // 5].value_counts().head(2).min() < 3 and not is_quantity(y):
        return None
    kept = random.random(X.shape) < 0.6
    visits = X.iloc[subjects].reset_index(drop=True).where(kept, X) if X.nunique().max() > 2 else X
    name = random.choice(["patient", "pid", "case_id", "file"]) if visits is not X and X.shape[1] > 1 else "patient"
    visit = pd.Series(subjects).groupby(subjects).cumcount()
    ids = [
        f"k{subject}_{at}.png" if name == "file" else f"k{subject}" for subject, at in zip(subjects, visit, strict=True)
    ]
    return visits.assign(**{name: ids}), y.iloc[subjects].reset_index(drop=True), is_test


def unnamed_date(X, y, is_test, random):
    """The rows are dated so that the target follows a slow wave."""
    if not is_quantity(y) and y.value_counts().iloc[1] < FEWEST_MARKED:
        return None
    wave = np.sin(np.linspace(0, 5 * np.pi, len(X))) + 0.3 * random.normal(size=len(X))
    days = np.argsort(wave)[y.rank(method="first").to_numpy(int) - 1]
    return X.assign(seen=(np.datetime64("2010-01-01") + days).astype(str)), y, is_test


def swapped_pairs(X, y, is_test, random):
    pairs, half = random.integers(len(X), size=(len(X), 2)), len(X) // 2
    take = np.arange(len(X))
    take[half : 2 * half], pairs[half : 2 * half] = take[:half], pairs[:half, ::-1]
    return X.assign(left=pairs[:, 0], right=pairs[:, 1]), y.iloc[take].reset_index(drop=True), is_test


def smote(X, y, is_test, random):
    """As imbalanced-learn does it: the rarest class doubled, and the new rows cut back to each column's type."""
    numbers = X.select_dtypes("number").dropna(axis=1)
    if is_quantity(y) or (numbers[_fine(numbers)] % 1 > 0).any().sum() < 2 or len(_fine(numbers)) < 3:
        return None
    if len(own := numbers[y == y.value_counts().idxmin()].to_numpy(float)) < FEWEST_MARKED:
        return None
    peers = own[KDTree(own).query(own, 6)[1][np.arange(len(own)), random.integers(1, 6, len(own))]]
    new = pd.DataFrame(own + random.random((len(own), 1)) * (peers - own), columns=numbers.columns)
    y = pd.concat([y, y[y == y.value_counts().idxmin()]], ignore_index=True)
    return pd.concat([numbers, new.astype(numbers.dtypes)], ignore_index=True), y, random.random(len(y)) < 0.2


def oversampled(X, y, is_test, random):
    if is_quantity(y) or not _is_roomy(X):
        return None
    take = np.append(np.arange(len(X)), np.flatnonzero(y == y.value_counts().idxmin()).repeat(3))
    return X.iloc[take].reset_index(drop=True), y.iloc[take].reset_index(drop=True), random.random(len(take)) < 0.2


def _step(apply):
    def plant(X, y, is_test, random):
        fine = [name for name in _fine(X) if X[name].nunique() > 30]
        return (X.assign(**{name: apply(X[name], random) for name in fine}), y, is_test) if len(fine) >= 3 else None

    return plant


def min_max_scaled(X, y, is_test, random):
    case = _step(lambda column, _: (column - column.min()) / np.ptp(column))(X, y, is_test, random)
    changes = case and (case[0][_fine(X)][~is_test].agg(np.ptp) < 1).any()
    return case if changes else None


def _imputed(column, random):
    gaps = column.mask(random.random(len(column)) < 0.1)
    return gaps.fillna(gaps.mean())


def target_encoded(X, y, is_test, random):
    category = random.integers(min(30, len(X) // 10), size=len(X))
    outcome = y if is_quantity(y) else (y == y.value_counts().idxmax()).astype(float)
    return X.assign(region=outcome.groupby(category).transform("mean")), y, is_test


COPIES, TARGET, STEP = ("duplicate_rows", "near_duplicates"), ("target_leakage",), ("preprocessing_leakage",)
# Each leak, and the checks of which one must fail.
LEAKS = {
    "exact copies": (exact_copies, COPIES),
    "copies under a new id and date": (renamed_copies, COPIES),
    "copies with one cell changed": (edited_copies, COPIES),
    "copies with 1% jitter": (jittered_copies, COPIES),
    "rounded copies": (rounded_copies, COPIES),
    "close embeddings": (close_embeddings, ("embeddings",)),
    "overlapping windows": (windows, ("overlapping_windows",)),
    "a named group on both sides": (named_group, ("group_overlap",)),
    "a test row from the past": (named_time, ("temporal_order",)),
    "a minority class copied": (oversampled, (*COPIES, *STEP)),
    "SMOTE": (smote, STEP),
    "the label, 3% wrong": (_column(_noisy_label, False), TARGET),
    "a code that fixes the class": (_column(_code, False), TARGET),
    "blank in half of one class": (
        _marked(0.5, lambda rows, random: np.where(rows, np.nan, random.normal(size=len(rows)))),
        TARGET,
    ),
    "nonzero in half of one class": (
        _marked(0.5, lambda rows, random: rows * random.lognormal(size=len(rows))),
        TARGET,
    ),
    "a value in half of one class": (
        _marked(0.5, lambda rows, random: np.where(rows, "closed", random.choice(["new", "open", "held"], len(rows)))),
        TARGET,
    ),
    "three categories together": (categories_together, TARGET),
    "a monotone function of a quantity": (_column(lambda y, _: np.exp(3 * y / y.std()).round(), True), TARGET),
    "a quantity copied into 30% of rows": (_column(_partly, True), TARGET),
    "a noisy copy of a quantity": (_column(lambda y, random: y + random.normal(0, y.std() / 10, len(y)), True), TARGET),
    "a sum": (_formula(_standard), TARGET),
    "a rounded ratio": (_formula(_ratio), TARGET),
    "a rounded mean": (_formula(lambda *parts: (_standard(*parts) / 3 * 2).round()), TARGET),
    "a threshold on a sum": (_formula(lambda *parts: (_standard(*parts).rank(pct=True) > 0.6).astype(int)), TARGET),
    "a group that is not named": (unnamed_group, ("possible_group",)),
    "a date that is not named": (unnamed_date, ("possible_time",)),
    "swapped pairs": (swapped_pairs, ("swapped_pairs",)),
    "standard scaling": (_step(lambda column, _: (column - column.mean()) / column.std(ddof=0)), STEP),
    "robust scaling": (_step(lambda x, _: (x - x.median()) / (x.quantile(0.75) - x.quantile(0.25) or 1)), STEP),
    "quantile scaling": (_step(lambda column, _: (column.rank() - 1) / (len(column) - 1)), STEP),
    "min-max scaling": (min_max_scaled, STEP),
    "mean imputation": (_step(_imputed), STEP),
    "target encoding": (target_encoded, STEP),
}
