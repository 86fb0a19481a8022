"""The report: one page that works offline."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from folkways.core.decision import Decision
from folkways.core.metric import OF_RESPONSE
from folkways.core.wording import amount, count, listing, metric_words, p_value, percent, points
from folkways.reporting.country_cards import country_cards
from folkways.reporting.findings import headlines, is_real
from folkways.reporting.overview import Overview
from folkways.reporting.view import RunView
from folkways.stats.gaps import MIN_CLUSTERS
from folkways.storage.folder import Run
from folkways.storage.marks import sealed
from folkways.storage.results import Audit, Comparison
from folkways.tasks.registry import find_task, task_names


def render_report(
    runs: Sequence[Run],
    with_media: bool = True,
    overview: Overview | None = None,
    audit: Audit | None = None,
    decision: Decision | None = None,
) -> str:
    """Render the page of one run, or of several under their overview."""
    jinja = _environment()
    page = jinja.get_template("report.html").render(
        views=[RunView(run, with_media, len(runs)) for run in runs],
        overview=overview,
        decision=decision,
        analyses=audit.analyses if audit else [],
        suspects=audit.suspects if audit else [],
        stopped=audit.stopped if audit else [],
        country_cards=country_cards,
        template_of=partial(_template_of, jinja),
    )
    return sealed(page)


def render_comparison(
    comparison: Comparison,
    parts: Sequence[tuple[Comparison, Run]],
    overview: Overview,
    with_media: bool = True,
) -> str:
    """Render the page of a comparison. `parts` has each task's comparison, with its first run."""
    groups = []
    five_point_metrics = []
    for part, first_run in parts:
        groups += headlines(part.differences, first_run)
        five_point_metrics += first_run.results.ratings
    template = _environment().get_template("comparison.html")
    page = template.render(
        comparison=comparison,
        groups=groups,
        five_point_metrics=five_point_metrics,
        is_real=is_real,
        in_decimals=OF_RESPONSE,
    )
    return sealed(page)


@cache
def _environment() -> Environment:
    loader = PackageLoader("folkways.reporting")
    jinja = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters |= {
        "percent": percent,
        "amount": amount,
        "points": points,
        "p_value": p_value,
        "counted": count,
        "listing": listing,
        "words": metric_words,
        "heading": lambda text: text[:1].upper() + text[1:],
    }
    script = loader.get_source(jinja, "filter.js")[0]
    jinja.globals |= {
        "MIN_CLUSTERS": MIN_CLUSTERS,
        "style": loader.get_source(jinja, "style.css")[0],
        "script": script,
        # The page's policy lets this one script run, and nothing load from anywhere.
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return jinja


@cache
def _compiled(source: str) -> Template:
    return _environment().from_string(source)


def _template_of(jinja: Environment, task: str, part: str) -> Template:
    """Find the task's own `item` or `summary` template, or else the one that serves any task."""
    if task in task_names():
        source = getattr(find_task(task).about, f"{part}_template")
        if source:
            return _compiled(source)
    return jinja.get_template(f"any_{part}.html")
