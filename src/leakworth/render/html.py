"""Stand-alone HTML pages. The templates escape every value."""

import html
from functools import cache
from typing import Any

import jinja2

from leakworth.checks.findings import Audit
from leakworth.render import audit


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.PackageLoader("leakworth.render")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals["audit"] = audit
    return environment


def page(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.html").render(values)


def audit_page(report: Audit) -> str:
    return page("audit", report=report)


def framed(content: str) -> str:
    """A page for a notebook cell, in a frame that keeps its styles to itself."""
    return (
        f'<div><iframe sandbox srcdoc="{html.escape(content)}" style="width:100%;height:32em;border:0"></iframe></div>'
    )
