"""The feature function that the default config and the docs name."""

import pandas as pd


def demand_features(table: pd.DataFrame) -> pd.DataFrame:
    """Features for tomorrow's sales, one of which looks ahead."""
    sales = table["sales"]
    return table.assign(
        tomorrow=sales.shift(-1),
        same_day_last_week=sales.shift(6),
        recent_mean=sales.rolling(7).mean(),
        smoothed=sales.rolling(3, center=True, min_periods=1).mean(),
    )
