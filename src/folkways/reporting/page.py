"""The report: one page that works offline."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from folkways.core.decision import Decision
from folkways.core.metric import OF_RESPONSE
from folkways.core.wording import amount, count, listing, metric_words, p_value, percent, points
from folkways.reporting.country_cards import country_cards
from folkways.reporting.decision import decide_run
from folkways.reporting.findings import (
    headlines,
    is_real,
    language_sentence,
    language_words,
    paired_language_gaps,
)
from folkways.reporting.links import downloads, evidence_address, replies_address
from folkways.reporting.options import option_places
from folkways.reporting.overview import Overview
from folkways.reporting.replies import packed_replies
from folkways.reporting.shown import MIDDLE_GRADE
from folkways.reporting.terms import condition_meaning, meaning
from folkways.reporting.view import RunView
from folkways.stats.gaps import MIN_CLUSTERS
from folkways.stats.intervals import ALPHA
from folkways.storage.folder import Run
from folkways.storage.marks import sealed
from folkways.storage.results import Audit, Comparison
from folkways.tasks.registry import find_task, task_names

_SCRIPTS = ("matching.js", "cards.js", "filters.js", "page.js")
_MOST_MODELS_NAMED = 4


def render_report(
    runs: Sequence[Run],
    with_media: bool = True,
    overview: Overview | None = None,
    audit: Audit | None = None,
    decision: Decision | None = None,
) -> str:
    """Render the page of one run, or of several under their overview."""
    is_one_run = overview is None
    overview = overview or Overview.of_one(runs[0])
    if decision is None and is_one_run:
        decision = decide_run(runs[0].results)
    page = (
        environment()
        .get_template("report.html")
        .render(
            _of_every_page(overview, with_media),
            is_one_run=is_one_run,
            decision=decision or Decision(headline=_models(overview)),
            analyses=audit.analyses if audit else [],
            suspects=audit.suspects if audit else [],
            stopped=audit.stopped if audit else [],
        )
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
    template = environment().get_template("comparison.html")
    page = template.render(
        _of_every_page(overview, with_media),
        decision=comparison.decision or Decision(headline=_models(overview)),
        comparison=comparison,
        groups=groups,
        five_point_metrics=five_point_metrics,
        is_real=is_real,
        in_decimals=OF_RESPONSE,
    )
    return sealed(page)


def _of_every_page(overview: Overview, with_media: bool) -> dict[str, object]:
    return {
        "overview": overview,
        "models": _models(overview),
        "views": [RunView(entry.run, with_media) for entry in overview.in_order],
        "downloads": downloads(overview),
        "packed_replies": {
            task: packed_replies(entries, _template_of(task, "item"), with_media)
            for task, entries in overview.by_task.items()
        },
    }


def _models(overview: Overview) -> str:
    return listing(dict.fromkeys(entry.model for entry in overview.in_order), _MOST_MODELS_NAMED)


@cache
def environment() -> Environment:
    loader = PackageLoader("folkways.reporting")
    jinja = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters |= {
        "script_hash": _script_hash,
        "percent": percent,
        "amount": amount,
        "points": points,
        "p_value": p_value,
        "counted": count,
        "listing": listing,
        "words": metric_words,
        "heading": lambda text: text[:1].upper() + text[1:],
    }
    script = "\n".join(loader.get_source(jinja, name)[0] for name in _SCRIPTS)
    jinja.globals |= {
        "ALPHA": ALPHA,
        "MIDDLE_GRADE": MIDDLE_GRADE,
        "MIN_CLUSTERS": MIN_CLUSTERS,
        "condition_meaning": condition_meaning,
        "country_cards": country_cards,
        "evidence_address": evidence_address,
        "language_sentence": language_sentence,
        "language_words": language_words,
        "meaning": meaning,
        "option_places": option_places,
        "paired_language_gaps": paired_language_gaps,
        "replies_address": replies_address,
        "template_of": _template_of,
        "style": loader.get_source(jinja, "style.css")[0],
        "script": script,
    }
    return jinja


def _script_hash(script: str) -> str:
    """A page's policy lets the one script with this hash run, and nothing load from anywhere."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@cache
def _compiled(source: str) -> Template:
    return environment().from_string(source)


def _template_of(task: str, part: str) -> Template:
    """Find the task's own `item` or `summary` template, or else the one that serves any task."""
    if task in task_names():
        source = getattr(find_task(task).about, f"{part}_template")
        if source:
            return _compiled(source)
    return environment().get_template(f"any_{part}.html")
