"""Audits as Python returns them: the typed results, with the means to show themselves."""

from leakworth.checks.findings import Audit, Finding
from leakworth.lookahead.findings import as_findings, hint, scope
from leakworth.lookahead.report import Lookahead
from leakworth.render import audit, html
from leakworth.render.lookahead import lookahead_text


class Shown:
    """Displays in a notebook as its page."""

    def to_html(self) -> str:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return html.framed(self.to_html())


class Report(Shown, Audit):
    """The result of an audit. It passes only if some check for leakage ran, and none found a failure.

    Attributes
    ----------
    passed : the verdict.
    findings : every `Finding`, worst first. `failures` are those as bad as `fail_on`.
    metadata : `checks_run`, `skipped_checks` with their reasons, and `notes` on what was sampled.

    It prints as text, and has `to_json`, `to_markdown` and `to_html`.

    Examples
    --------
    >>> import leakworth as lw
    >>> report = lw.audit_split(None, None, [0, 1], [2], groups=["ann", "bo", "cy"])
    >>> report.passed, report.metadata["skipped_checks"]["temporal_order"]
    (True, 'no times were given')
    """

    def to_markdown(self) -> str:
        """The verdict and the findings."""
        return audit.to_markdown(self)

    def to_html(self) -> str:
        """A page that stands alone."""
        return html.audit_page(self)

    def __repr__(self) -> str:
        return audit.to_text(self)

    __str__ = __repr__


class AuditReport(Shown, Lookahead):
    """The result of a look-ahead audit. It passes only if no column changed at any cut that ran.

    Attributes
    ----------
    passed, leakage_score : the verdict, and the mean effect size of the leaking columns, from 0 to 1.
    breached_columns, clean_columns : a `ColumnLeakMeta` for each leaking column, worst first, and the others' names.
    provenance_hints : for each leaking column, how far it reads, through what, and why.
    cuts, coverage, evaluation_time : the cuts that ran, the same in words, and the one that shows the worst leak.
    perturbation_mode, random_seed, function : the settings, and the name of what was audited.

    It prints as text, and has `to_json`, `to_markdown` and `to_html`.

    Examples
    --------
    >>> import leakworth as lw, numpy as np, pandas as pd
    >>> prices = pd.DataFrame({"day": range(30), "close": np.random.default_rng(0).random(30)})
    >>> report = lw.TemporalAudit().check(prices, "day", lambda df: df.assign(lag=df["close"].shift(1)))
    >>> report.passed, report.clean_columns
    (True, ['close', 'lag'])
    """

    @property
    def provenance_hints(self) -> dict[str, str]:
        """For each leaking column, a line on how it leaks."""
        return {leak.column_name: hint(leak) for leak in self.breached_columns}

    def to_findings(self) -> list[Finding]:
        """A `Finding` for each leaking column."""
        return as_findings(self)

    def to_report(self) -> Report:
        """In the form of every other audit."""
        metadata = {"origin": scope(self), "checks_run": ["lookahead"], "skipped_checks": {}}
        return Report(findings=self.to_findings(), metadata=metadata)

    def to_markdown(self) -> str:
        """The verdict and the findings."""
        return self.to_report().to_markdown()

    def to_html(self) -> str:
        """A page that stands alone."""
        from leakworth.render.report import lookahead_page

        return lookahead_page(self)

    def __repr__(self) -> str:
        return lookahead_text(self)

    __str__ = __repr__


class LeakageError(Exception):
    """An `AuditingSplitter` found a leak, before any fold was used. `report` is the first failed fold's `Report`.

    >>> import leakworth as lw, numpy as np
    >>> try:
    ...     lw.AuditingSplitter(2).split(np.eye(4), groups=[0, 1, 0, 1])
    ... except lw.LeakageError as error:
    ...     print(error.report.failures[0].check)
    group_overlap
    """

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


class LeakageWarning(UserWarning):
    """An `AuditingSplitter` found a leak, and was asked to go on. The message holds the first failed fold's report.

    >>> import warnings, leakworth as lw, numpy as np
    >>> with warnings.catch_warnings(record=True, action="always", category=lw.LeakageWarning) as caught:
    ...     folds = lw.AuditingSplitter(2, on_fail="warn").split(np.eye(4), groups=[0, 1, 0, 1])
    >>> print(caught[0].message)  # doctest: +ELLIPSIS
    2 of 2 folds failed...
    """


class TemporalLeakageError(Exception):
    """A feature function reads the future. `report` is the `AuditReport`.

    >>> import leakworth as lw, numpy as np, pandas as pd
    >>> prices = pd.DataFrame({"day": range(30), "close": np.random.default_rng(0).random(30)})
    >>> try:
    ...     lw.TemporalAudit().check(prices, "day", lambda df: df.assign(next=df["close"].shift(-1)))
    ... except lw.TemporalLeakageError as error:
    ...     print(error.report.provenance_hints["next"])
    reads 1 row ahead through close; likely cause: a negative shift
    """

    def __init__(self, report: AuditReport) -> None:
        super().__init__(report)
        self.report = report
