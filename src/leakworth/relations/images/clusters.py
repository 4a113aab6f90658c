"""From matched pairs to groups."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd


def cluster_pairs(pairs: pd.DataFrame, images: int) -> np.ndarray:
    """Turn matched pairs into groups, in a way that keeps one wrong pair from chaining large groups together.

    Pairs join groups from the surest down. Two groups need one pair between them for every two images of the smaller.
    Images that are equal always join.

    Parameters
    ----------
    pairs : columns `a`, `b` and `score`, as from `find_image_duplicates`.
    images : how many images there are.

    Returns
    -------
    A group code for each image, in order of first appearance. It serves as `groups` anywhere.

    Examples
    --------
    >>> import leakworth as lw, pandas as pd
    >>> lw.cluster_pairs(pd.DataFrame({"a": [0], "b": [2], "score": [0.9]}), 4).tolist()
    [0, 1, 0, 2]
    """
    group = np.arange(images)
    members: dict[int, list[int]] = {}
    links: dict[int, Counter[int]] = defaultdict(Counter)
    for a, b, score in pairs.sort_values("score", ascending=False, kind="stable")[["a", "b", "score"]].itertuples(
        index=False
    ):
        small, large = sorted((group[a], group[b]), key=lambda code: len(members.setdefault(code, [code])))
        if small == large:
            continue
        links[small][large] += 1
        links[large][small] += 1
        if score >= 1 or 2 * links[small][large] >= len(members[small]):
            group[members[small]] = large
            members[large] += members.pop(small)
            for other, count in links.pop(small).items():
                del links[other][small]
                if other != large:
                    links[large][other] += count
                    links[other][large] += count
    return pd.factorize(group)[0]
