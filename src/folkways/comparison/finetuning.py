"""What a tuned model learned and forgot, from its differences against its base."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from folkways.comparison.pairing import Side
from folkways.config.groups import CostConfig
from folkways.core.wording import listing, metric_words
from folkways.loading.backends import open_engine
from folkways.loading.judges import open_text_embedder
from folkways.loading.leaks import has_norms, norms_of, shared_norms
from folkways.models.base import ModelSettings
from folkways.reporting.findings import is_beyond_guessing, is_real, size_of, skill_difference
from folkways.storage.folder import Run
from folkways.storage.results import Difference
from folkways.storage.training_record import AdapterInfo

SEEN = "norm_seen"
"""The slice that says whether an item's norm was "seen" or "unseen" in training."""


def with_seen_norms(base: Side, adapter: AdapterInfo) -> Side:
    """Add a slice for whether the adapter was trained on a norm, in these words or in others."""
    if not has_norms(base.rows):
        return base
    tested = norms_of(base.rows)
    is_word_for_word = set(tested) <= set(adapter.norms)
    embedder = None if is_word_for_word else open_text_embedder(None, ModelSettings())
    with open_engine(CostConfig()) as engine:
        seen = shared_norms(tested, adapter.norms, embedder, engine)
    marks = [(*norm, "seen" if norm in seen else "unseen") for norm in tested]
    table = pl.DataFrame(marks, dict.fromkeys(("country", "norm", SEEN), pl.String), orient="row")
    rows = base.rows.join(table, on=["country", "norm"], how="left")
    return replace(base, rows=rows, slices=[*base.slices, SEEN])


def what_was_learned(differences: Sequence[Difference], base: Run) -> Iterator[str]:
    """Say whether tuning taught its task. Going from one fixed label to a coin teaches nothing."""
    paired = [row for row in differences if row.condition == row.against_condition]
    skill = skill_difference(paired, paired[0]) if paired else None
    if skill is None:
        return
    finding = f"{metric_words(skill.name)} shows {size_of(skill, is_five_point=False)}"
    if _is_gain(skill) and is_beyond_guessing(skill, base):
        yield f"Tuning taught the model to tell the items apart: {finding}."
    elif _is_gain(skill):
        yield f"Tuning was not shown to teach the model more than to guess: {finding}."
    else:
        yield f"Tuning was not shown to teach the model anything: {finding}."


def finetune_summary(
    differences: Sequence[Difference], adapter: AdapterInfo, task: str
) -> Iterator[str]:
    """Say what tuning changed: what it taught on its own task, or cost on another."""
    paired = [row for row in differences if row.condition == row.against_condition]
    if not paired:
        return
    headline = paired[0]
    if task != adapter.task:
        yield _forgetting(skill_difference(paired, headline) or headline, task)
        return

    learned = skill_difference(paired, headline) or headline
    wanted = (learned.name, learned.probe, learned.condition)
    main = [row for row in paired if (row.name, row.probe, row.condition) == wanted]
    by_seen = [row for row in main if list(row.slice) == [SEEN]]
    by_source = [row for row in main if list(row.slice) == ["source"]]
    for row in by_seen:
        yield _change_on(f"{row.slice[SEEN]} norms", row)
    for row in by_source:
        yield _change_on(f"{row.slice['source']} pictures", row)

    unseen = [row for row in by_seen if row.slice[SEEN] == "unseen"]
    if not any(map(_is_gain, unseen)):
        yield (
            f"{_no_evidence(unseen)} norms that training left out, so it may have learned only "
            "those it saw."
        )
    other_sources = [row for row in by_source if not _is_trained_source(row, adapter)]
    if not any(map(_is_gain, other_sources)):
        yield (
            f"{_no_evidence(other_sources)} pictures of another source than those trained on "
            f"({listing(adapter.sources)}), so whether it learned culture or only their look "
            "is open."
        )
    yield _learned_prior([row for row in paired if row.name == "accuracy" and not row.slice])


def _change_on(part: str, row: Difference) -> str:
    return f"On {part}, {metric_words(row.name)} shows {_unadjusted_size(row)}, n = {row.n:,}."


def _unadjusted_size(row: Difference) -> str:
    """Write a difference with the p-value that matches its interval: before Holm's correction."""
    return size_of(row.model_copy(update={"p": row.p_unadjusted}), is_five_point=False)


def _is_gain(row: Difference) -> bool:
    return row.low is not None and row.low > 0


def _is_trained_source(row: Difference, adapter: AdapterInfo) -> bool:
    # A pair of pictures from two sources has both, joined by "+".
    return any(source in adapter.sources for source in row.slice["source"].split("+"))


def _no_evidence(rows: Sequence[Difference]) -> str:
    """Begin a sentence on slices that show no gain, or that the test does not have."""
    return "No gain was shown on" if rows else "The test names no"


def _learned_prior(accuracies: Sequence[Difference]) -> str:
    """Say whether the gain remains without the picture, which would make it only a prior."""
    by_condition = {row.condition: row for row in accuracies}
    blind = by_condition.get("blind")
    if not blind:
        return (
            "Run both models with --condition blind too: a gain that needs no picture is "
            "only a learned prior."
        )
    finding = f"On single pictures under blind, accuracy shows {_unadjusted_size(blind)}"
    if with_picture := by_condition.get("image"):
        finding += f", beside {(with_picture.value or 0) * 100:+.1f} with the picture"
    if _is_gain(blind):
        return f"{finding}. That much of the gain needs no picture, so it is only a learned prior."
    return f"{finding}. A gain there would be only a learned prior, and none was shown."


def _forgetting(headline: Difference, task: str) -> str:
    """Say whether tuning lowered the headline metric of a task that it was not for."""
    finding = f"{metric_words(headline.name)} shows {size_of(headline, is_five_point=False)}"
    if is_real(headline) and (headline.value or 0) < 0:
        return f"Tuning made the model forget some of {task}: {finding}."
    return f"No forgetting was shown on {task}: {finding}. The interval says how much it could be."
