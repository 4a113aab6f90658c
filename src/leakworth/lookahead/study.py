"""From a file's cells to samples, through a feature function if the study has one."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from leakworth.data.columns import find_column
from leakworth.data.functions import load_function
from leakworth.data.prepare import prepare_samples
from leakworth.data.table import Samples
from leakworth.lookahead.files import function_input
from leakworth.lookahead.known import known_features
from leakworth.lookahead.report import AuditReport
from leakworth.settings.roles import Roles


def samples_through(
    function: str,
    cells: pd.DataFrame,
    roles: Roles,
    image: str | None = None,
    known_after: Mapping[str, str] | None = None,
) -> tuple[Samples, AuditReport]:
    if len(roles.time) == 1:
        roles = roles.model_copy(update={"time": [find_column(roles.time[0], cells.columns)]})
    ids = [name for name in (*(group.column for group in roles.group), *roles.categorical) if name in cells]
    frame = function_input(cells, roles.time[0], ids) if roles.time else cells
    known, report, note = known_features(
        frame, frame.set_axis(cells.index), roles, load_function(function), known_after
    )
    return replace(prepare_samples(known, roles, image), lookahead=note), report
