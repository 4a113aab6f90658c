"""Feature functions, half of them causal. Each takes a frame and returns one feature; `as_function` wraps it."""

import numpy as np
import pandas as pd
import polars as pl

c = pl.col


def make_frame(rows, panel=False, seed=0):
    random = np.random.default_rng(seed)
    series = 4 if panel else 1
    hours = np.cumsum(np.where(random.random(rows // series) < 0.02, 5, 1))
    frame = pd.DataFrame(
        {
            "ts": (pd.Timestamp("2024-01-25") + pd.to_timedelta(hours, "h")).repeat(series),
            "shop": np.tile(list("abcd")[:series], rows // series),
            "x": 100 + random.normal(size=rows).cumsum(),
            "gappy": np.where(random.random(rows) < 0.02, np.nan, random.normal(size=rows)),
            "n": random.poisson(3, rows),
            "flag": random.random(rows) < 0.025,
            "kind": random.choice(["u", "v", "w"], rows, p=[0.6, 0.38, 0.02]),
        }
    )
    return frame.sort_values(["shop", "ts"], ignore_index=True)


def day(d):
    return d["ts"].dt.floor("D")


def by_shop(d):
    return d.groupby("shop")["x"]


def needs_history(d):
    if len(d) < 60:
        raise ValueError("too short")
    return d["x"]


def mutating(d, periods):
    d["x"] = d["x"].shift(periods)
    del d["n"]
    return d


def daily(d, **labels):
    return d.set_index("ts")[["x"]].resample("D", **labels).mean()


PANDAS = {
    "lag": (lambda d: d.x.shift(1), lambda d: d.x.shift(-1)),
    "difference": (lambda d: d.x.diff(), lambda d: d.x.diff(-3)),
    "returns": (lambda d: d.x.pct_change(5), lambda d: d.x.shift(-5) / d.x - 1),
    "window": (lambda d: d.x.rolling(7).mean(), lambda d: d.x.rolling(7, center=True).mean()),
    "long window": (lambda d: d.x.rolling(200).std(), lambda d: d.x.rolling(200).std().shift(-1).where(d.flag)),
    "timed window": (
        lambda d: d.rolling("6h", on="ts").x.max(),
        lambda d: d.rolling("6h", on="ts", center=True).x.max(),
    ),
    "smoothing": (lambda d: d.x.ewm(span=9).mean(), lambda d: d.x[::-1].ewm(span=9).mean()[::-1]),
    "z-score": (
        lambda d: (d.x - d.x.expanding().mean()) / d.x.expanding().std(),
        lambda d: (d.x - d.x.mean()) / d.x.std(),
    ),
    "peak": (lambda d: d.x / d.x.cummax(), lambda d: d.x / d.x.max()),
    "rank": (lambda d: d.x.expanding().rank(), lambda d: d.x.rank()),
    "fill": (lambda d: d.gappy.ffill(), lambda d: d.gappy.bfill()),
    "interpolation": (lambda d: d.gappy.fillna(d.gappy.shift(1)), lambda d: d.gappy.interpolate()),
    "imputation": (lambda d: d.gappy.fillna(0), lambda d: d.gappy.fillna(d.gappy.median())),
    "missingness": (lambda d: d.gappy.isna().shift(1), lambda d: d.gappy.isna().shift(-1, fill_value=False)),
    "clipping": (lambda d: d.x.clip(90, 110), lambda d: d.x.clip(upper=d.x.quantile(0.99))),
    "bins": (lambda d: pd.cut(d.n, [-1, 2, 4, 99]), lambda d: pd.qcut(d.x, 4, labels=False, duplicates="drop")),
    "daily": (lambda d: d.x.groupby(day(d)).cumsum(), lambda d: d.x.groupby(day(d)).transform("mean")),
    "month's end": (lambda d: d.ts.dt.is_month_end, lambda d: d.ts.dt.month.diff(-1).fillna(0) != 0),
    "pauses": (lambda d: d.ts.diff(), lambda d: d.ts.diff(-1).dt.total_seconds() < -7200),
    "integers": (lambda d: d.n.cumsum(), lambda d: d.n.shift(-1, fill_value=0)),
    "flags": (lambda d: d.flag.cumsum() > 2, lambda d: d.flag.shift(-1, fill_value=False)),
    "text": (lambda d: d.kind.shift(1) + d.kind, lambda d: d.kind.shift(-1)),
    "rare value": (lambda d: d.x.shift(1).where(d.kind == "w"), lambda d: d.x.shift(-1).where(d.kind == "w")),
    "frequency": (lambda d: d.groupby("kind").cumcount(), lambda d: d.kind.map(d.kind.value_counts())),
    "encoding": (lambda d: pd.get_dummies(d, columns=["kind"]), lambda d: d.groupby("kind").x.transform("mean")),
    "position": (lambda d: np.arange(len(d)), lambda d: np.arange(len(d)) / len(d)),
    "tiny": (lambda d: d.x.diff() * 1e-12, lambda d: d.x.diff(-1).fillna(0) * 1e-12),
    "huge": (lambda d: (d.x + 1e12) * len(d) / len(d), lambda d: 1e12 + d.x.shift(-1).fillna(d.x)),
    "float32": (lambda d: d.x.astype("f4") * len(d) / len(d), lambda d: d.x.astype("f4") - d.x.astype("f4").mean()),
    "filter": (
        lambda d: np.convolve(d.x, np.ones(5))[: len(d)],
        lambda d: np.convolve(d.x, np.ones(5))[2 : len(d) + 2],
    ),
    "dropped rows": (lambda d: d.assign(f=d.x.shift(2)).dropna(), lambda d: d.assign(f=d.x.shift(-2)).dropna()),
    "kept rows": (lambda d: d[d.n > 2].reset_index(drop=True), lambda d: d[d.x > d.x.median()]),
    "repeats": (lambda d: d.drop_duplicates("n"), lambda d: d.drop_duplicates("n", keep="last")),
    "reordered": (
        lambda d: d.assign(f=d.x.shift(1)).sort_values("x"),
        lambda d: d.sort_values("x").assign(f=lambda e: e.x.shift(1)),
    ),
    "resampled": (lambda d: daily(d, label="right", closed="right"), daily),
    "reindexed": (
        lambda d: d.set_index("ts")[["x"]].asfreq("h").ffill(),
        lambda d: d.set_index("ts")[["x"]].asfreq("h").bfill().rolling(3, center=True).mean(),
    ),
    "mutating": (lambda d: mutating(d, 1), lambda d: mutating(d, -1)),
    "short input": (lambda d: needs_history(d).shift(1), lambda d: needs_history(d).shift(-1).where(d.flag)),
}
PANDAS_PANEL = {
    "lag by shop": (lambda d: by_shop(d).shift(1), lambda d: by_shop(d).shift(-1)),
    "ungrouped lag": (lambda d: by_shop(d).diff(), lambda d: d.x.diff()),
    "across shops": (lambda d: d.groupby("ts").x.rank(), lambda d: d.x - by_shop(d).transform("mean")),
    "sorted panel": (
        lambda d: d.assign(f=by_shop(d).cumsum()).sort_values("ts", ignore_index=True),
        lambda d: d.assign(f=d.groupby("shop").gappy.bfill()).sort_values("ts", ignore_index=True),
    ),
}
POLARS = {
    "lag": (c("x").shift(1), c("x").shift(-1)),
    "window": (c("x").rolling_mean(7), c("x").rolling_mean(7, center=True)),
    "fill": (c("gappy").forward_fill(), c("gappy").backward_fill()),
    "interpolation": (c("gappy").fill_null(0), c("gappy").interpolate()),
    "sum": (c("n").cum_sum(), c("n").cum_sum(reverse=True)),
    "scale": (c("x") / c("x").cum_max(), c("x") / c("x").std()),
    "daily": (c("x").first().over(c("ts").dt.date()), c("x").last().over(c("ts").dt.date())),
    "flags": (c("flag").shift(1), c("flag").shift(-1, fill_value=False)),
    "text": (c("kind").str.to_uppercase(), c("kind").count().over("kind")),
    "lists": (pl.concat_list("n", c("n").shift(1)), pl.concat_list("n", c("n").shift(-1))),
}
POLARS_PANEL = {
    "lag by shop": (c("x").shift(1).over("shop"), c("x").shift(-1).over("shop")),
    "across shops": (c("x").mean().over("ts"), c("x").mean().over("shop")),
}


def as_function(feature):
    if isinstance(feature, pl.Expr):
        return lambda frame: frame.with_columns(f=feature)
    return lambda frame: made if isinstance(made := feature(frame), pd.DataFrame) else frame.assign(f=made)


CORPUS = {
    f"{library} {name}, {'leaking' if leaks else 'causal'}": (as_function(pair[leaks]), library, panel, bool(leaks))
    for library, panel, pairs in [
        ("pandas", False, PANDAS),
        ("pandas", True, PANDAS_PANEL),
        ("polars", False, POLARS),
        ("polars", True, POLARS_PANEL),
    ]
    for name, pair in pairs.items()
    for leaks in (0, 1)
}
