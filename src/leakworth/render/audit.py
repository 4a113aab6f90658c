"""An audit report as text or Markdown."""

from collections import Counter
from collections.abc import Iterator

from leakworth.checks.findings import Audit, Finding
from leakworth.errors import counted, listing
from leakworth.render.markdown import bullets, document, escape, printable


def headline(report: Audit) -> str:
    counts = Counter(finding.severity.name.lower() for finding in report.findings)
    found = ", ".join(counted(count, name, "" if name == "warning" else name) for name, count in counts.items())
    if not report.passed and not report.failures:
        return "NOT PASSED: no check for leakage could run"
    ran, skipped = len(report.metadata["checks_run"]), len(report.metadata["skipped_checks"])
    extent = f"{counted(ran, 'check')} ran and {counted(skipped, 'was', 'were')} skipped"
    line = f"{'PASSED' if report.passed else 'FAILED'}: {found or 'no findings'}; {extent}"
    unchecked = {item.columns[0] for item in report.findings if item.check == "possible_group" and item.rows}
    unchecked = unchecked if report.passed else set()
    return f"{line}. If {listing(sorted(unchecked))} names an entity, this split leaks" if unchecked else line


def scope(report: Audit) -> list[str]:
    """What was audited."""
    sizes = [
        f"{name}: {side['train']:,} and {side['test']:,} rows"
        for name, side in report.metadata.get("splits", {}).items()
    ]
    return [*filter(None, [report.metadata.get("origin")]), *([f"{listing(sizes, 6)}."] if sizes else [])]


def details(finding: Finding, verbose: bool = True) -> Iterator[tuple[str, str]]:
    if finding.example:
        yield "Example", finding.example
    if finding.rows:
        shown = finding.rows[: 20 if verbose else 5]
        more = int(finding.counts.get("rows", len(finding.rows))) - len(shown)
        yield "Rows", ", ".join(map(str, shown)) + (f" and {more:,} more" if more > 0 else "")
    if verbose and finding.columns:
        yield "Columns", listing(finding.columns, 20)
    yield "What to do", finding.advice


def footnotes(report: Audit) -> dict[str, list[str]]:
    lists = {"Skipped": report.metadata["skipped_checks"], "Notes": report.metadata.get("notes", {})}
    return {title: [f"{name}: {text}" for name, text in items.items()] for title, items in lists.items() if items}


def to_text(report: Audit, verbose: bool = False) -> str:
    """An audit as text for a terminal: the verdict, every finding, and the checks that could not run.

    Parameters
    ----------
    report : from `audit_split` or `AuditingSplitter`.
    verbose : add more rows, the columns, and the checks that ran.

    Returns
    -------
    The text, with no control characters from the data.

    Examples
    --------
    >>> import leakworth as lw
    >>> print(lw.to_text(lw.audit_split(None, None, [0, 1], [2], groups=["ann", "bo", "ann"])))  # doctest: +ELLIPSIS
    FAILED: 1 critical; ...
    """
    blocks = [[headline(report), *scope(report)]]
    for finding in report.findings:
        lines = [f"  {label}: {text}" for label, text in details(finding, verbose)]
        blocks.append([f"{finding.severity} {finding.check}: {finding.summary}", *lines])
    blocks += [[f"{title}:", *(f"  {line}" for line in lines)] for title, lines in footnotes(report).items()]
    if verbose:
        blocks.append([f"Ran: {', '.join(report.metadata['checks_run'])}"])
    return document(*("\n".join(map(printable, block)) for block in blocks))


def finding_markdown(finding: Finding) -> str:
    lines = [f"  - {label}: {escape(text)}" for label, text in details(finding)]
    return "\n".join([f"- **{finding.severity}** `{finding.check}`: {escape(finding.summary)}", *lines])


def findings_markdown(report: Audit) -> str:
    notes = [document(f"{title}:", bullets(lines)) for title, lines in footnotes(report).items()]
    return document(*map(escape, scope(report)), "\n".join(map(finding_markdown, report.findings)), *notes)


def to_markdown(report: Audit) -> str:
    return document("# Leakage audit", f"**{escape(headline(report))}**", findings_markdown(report)) + "\n"
