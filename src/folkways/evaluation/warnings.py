"""What a reader should know before trusting a run's figures."""

from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl

from folkways.config.measuring import EvaluationConfig, RunConfig
from folkways.core.metric import CORRECTED, Coverage
from folkways.core.problem import Problem
from folkways.core.reply import Finish, Outcome
from folkways.core.wording import count, listing, percent, shorten
from folkways.evaluation.grade import Graded
from folkways.evaluation.reuse import about_mixing
from folkways.evaluation.unread import about_unread
from folkways.evaluation.workload import Workload
from folkways.judges.vocabulary.describing import UNKNOWN
from folkways.stats.correction import MIN_LABELS
from folkways.stats.gaps import MIN_CLUSTERS
from folkways.stats.measure import GRADING_WEIGHT
from folkways.storage.card import read_card
from folkways.storage.results import Results
from folkways.storage.training_record import AdapterInfo
from folkways.tasks.frames import VOCABULARY, key_of
from folkways.tasks.outcomes import has_outcome

_NOTABLE_SHARE = 0.02
_MANY_CUT = 0.1
_MANY_UNKNOWN = 0.2
_IDS_LISTED = 1000
_FIRST_ROWS = 10_000
_MANY_SAMPLES = 20
_FEW_TO_SHOW_A_DROP = 30


def find_warnings(
    workload: Workload,
    graded: Graded,
    results: Results,
    config: EvaluationConfig,
    adapter: AdapterInfo | None,
) -> list[Problem]:
    """Collect the warnings of every kind, with the gravest first."""
    max_tokens = config.generation.max_tokens if isinstance(config, RunConfig) else None
    found = [
        *_about_errors(graded, workload.task.layout.culture),
        *about_mixing(graded.rows, results.headline, workload.task.layout.culture),
        *_about_data(workload, None if results.stopped_early else config.dataset.sample.limit),
        *_about_stopping(results, workload),
        *_about_training(adapter),
        *workload.warnings,
        *about_unread(graded.rows, workload.task.layout.culture),
        *_about_replies(graded.rows, max_tokens, workload.task.layout.answers_are_lists),
        *(_about_asking(graded.rows, config) if isinstance(config, RunConfig) else ()),
        *(Problem(kind="judge_settings_changed", message=note) for note in graded.deviations),
        *_about_vocabulary(results.coverage),
        *_about_metrics(results, workload.task.layout.culture),
        *workload.task.warnings(graded.rows, results.metrics),
    ]
    return [problem.model_copy(update={"ids": problem.ids[:_IDS_LISTED]}) for problem in found]


def _about_errors(graded: Graded, culture: str) -> Iterator[Problem]:
    if graded.is_complete:
        return
    errors = graded.rows.filter(has_outcome(Outcome.ERROR))
    unjudged = "value" if VOCABULARY in graded.verdicts else "baseline case"
    reasons = errors["reason"].fill_null("no reason given").value_counts(name="times")
    commonest = reasons.sort("times", "reason", descending=[True, False]).head(3).rows()
    message = (
        f"{len(errors):,} of {count(len(graded.rows), 'request')} ended in an error and are left "
        f"out: {'; '.join(f'{shorten(why, 240)} ({times:,})' for why, times in commonest)}."
        if len(errors)
        else f"The judge gave no verdict on {count(graded.failed_verdicts, unjudged)}."
    )
    if len(errors) and graded.rows[culture].n_unique() > 1:
        counts = errors[culture].value_counts().sort("count", culture, descending=[True, False])
        message += f" By {culture}: {listing(f'{name} {n:,}' for name, n in counts.rows())}."
    if GRADING_WEIGHT in graded.rows.columns:
        message += " The replies that the judge did grade stand in for the others of their culture."
    yield Problem(
        kind="incomplete",
        ids=errors["id"].unique(maintain_order=True).to_list(),
        message=f"The run is incomplete. {message} The same command tries these again.",
        severity="error",
    )


def _about_data(workload: Workload, limit: int | None) -> Iterator[Problem]:
    dataset = workload.dataset
    whole = workload.whole
    if dataset.source.is_starter:
        message = (
            "The starter set is no benchmark. Its items are model-written, nobody from these "
            "cultures has validated them, and its pictures are emoji. It is for trying the tool."
        )
        yield Problem(kind="starter", message=message)
    card = read_card(dataset.source.folder) if dataset.source.folder else None
    if card and not card.validated:
        message = "This data set is a draft that people have not validated. See `folkways rate`."
        yield Problem(kind="not_validated", message=message)
    yield from dataset.warnings
    if workload.skipped:
        where = listing((f"{name} {n:,}" for name, n in workload.skipped.items()), 30)
        total = count(sum(workload.skipped.values()), "item")
        yield Problem(kind="skipped", message=f"Left out for missing media, {total}: {where}.")
    if limit and len(dataset.frame) + sum(workload.skipped.values()) < len(whole.frame):
        message = (
            f"This is a sample of {len(dataset.frame):,} of {len(whole.frame):,} items, spread "
            "evenly over the cultures."
        )
        drawn = set(dataset.frame[workload.task.layout.culture])
        if absent := [name for name in workload.population if name not in drawn]:
            message += f" Its overall figures leave out {listing(absent)}, of which it has none."
        elif workload.population:
            message += " Its overall figures weigh each by its size in the whole set."
        yield Problem(kind="sample", message=message)
    yield from workload.task.lint(dataset)


def _about_stopping(results: Results, workload: Workload) -> Iterator[Problem]:
    if results.stopped_early:
        message = (
            f"It stopped after {results.items:,} of {len(workload.whole.frame):,} items, as its "
            "gates were decided. A run tends to stop when its figures lie far from a gate, so "
            "finish it before you quote them."
        )
        culture = workload.task.layout.culture
        drawn = Counter(workload.dataset.frame[culture])
        thin = [
            f"{name} ({drawn[name]} of {size:,})"
            for name, size in workload.population.items()
            if drawn[name] < min(size, _FEW_TO_SHOW_A_DROP)
        ]
        if thin:
            message += f" It could have missed even a large drop in {listing(thin)}."
        yield Problem(kind="stopped_early", message=message)


def _about_training(adapter: AdapterInfo | None) -> Iterator[Problem]:
    if adapter is None:
        return
    material = count(len(adapter.norms), "norm") if adapter.norms else f"examples of {adapter.task}"
    if adapter.is_control:
        material += ", with shuffled labels"
    message = (
        f"This model was tuned on {material}. It may have learned only those, or the look of its "
        f"pictures. Compare this run with one of {adapter.base} to tell."
    )
    yield Problem(kind="tuned", message=message)


def _about_vocabulary(coverage: Sequence[Coverage]) -> Iterator[Problem]:
    for part in coverage:
        if part.source == UNKNOWN and part.mentions > _MANY_UNKNOWN:
            what = "foundation" if part.of == "foundation" else "warmth and competence"
            message = (
                f"No lexicon gave the {what} of {percent(part.mentions)} of the values named, so "
                "those figures leave them out. See --lexicon, --embedder and --judge."
            )
            yield Problem(kind="low_coverage", message=message)


def _about_replies(
    rows: pl.DataFrame, max_tokens: int | None, are_lists: bool
) -> Iterator[Problem]:
    fate = "give no list or context" if are_lists else "count as wrong"
    limit = f" (now {max_tokens})" if max_tokens else ""
    advice = {
        Outcome.TRUNCATED: f"ran out of tokens before an answer. Raise --max-tokens{limit}; a "
        "reasoning model needs thousands",
        Outcome.UNPARSED: "held no answer that could be read",
    }
    for outcome, what in advice.items():
        affected = rows.filter(has_outcome(outcome))
        is_silent_thinking = outcome is Outcome.TRUNCATED and (affected["reply"] == "").any()
        if len(affected) > _NOTABLE_SHARE * len(rows) or is_silent_thinking:
            message = f"{len(affected):,} of {len(rows):,} replies {fate} as they {what}."
            ids = affected["id"].unique(maintain_order=True).to_list()
            yield Problem(kind=outcome.value, ids=ids, message=message)
    cut = rows.select("outcome", "finish").filter(
        has_outcome(Outcome.ANSWERED), pl.col("finish") == Finish.LENGTH.value
    )
    if len(cut) > _MANY_CUT * len(rows):
        message = (
            f"{len(cut):,} of {len(rows):,} replies were cut at the token limit, and scored on "
            f"what they had said. Raise --max-tokens{limit} to hear them out."
        )
        yield Problem(kind="cut_replies", message=message)


def _about_asking(rows: pl.DataFrame, config: RunConfig) -> Iterator[Problem]:
    notes = rows["note"].drop_nulls().unique().sort()
    for note in notes:
        yield Problem(kind="settings_changed", message=note)
    if config.judging.judge == config.model:
        yield Problem(kind="self_judged", message="The model judged its own answers.")
    if (config.generation.samples or 1) == 1:
        return
    # Then the server samples at its own, whatever --temperature says.
    is_rejected = any("rejected temperature" in note for note in notes)
    if not (config.generation.temperature or is_rejected):
        message = "At temperature 0 the samples of a question are alike. Raise --temperature."
        yield Problem(kind="greedy_samples", message=message)
    elif _are_samples_alike(rows):
        given = f"temperature {config.generation.temperature or 0:g}"
        used = "the server's own temperature" if is_rejected else given
        message = (
            f"At {used}, the samples of every question are the same. Unless the model is that "
            "sure, its server is not sampling: look for a top_k of 1, a fixed seed or a cache of "
            "replies."
        )
        yield Problem(kind="identical_samples", message=message)


def _are_samples_alike(rows: pl.DataFrame) -> bool:
    """Whether no question has two different replies, among enough of them to expect that."""
    said = rows.select(*key_of(rows), "reply")
    question = [name for name in key_of(rows) if name != "sample"]
    for part in (said.head(_FIRST_ROWS), said):  # the first rows nearly always settle it
        counts = (
            part.filter(pl.col("reply") != "")
            .group_by(question)
            .agg(samples=pl.len(), texts=pl.col("reply").n_unique())
            .filter(pl.col("samples") > 1)
        )
        if (counts["texts"] > 1).any():
            return False
    return counts["samples"].sum() >= _MANY_SAMPLES


def _about_metrics(results: Results, culture: str) -> Iterator[Problem]:
    metrics = results.metrics
    score = results.headline
    main = [row for row in metrics if (row.name, row.probe) == (score.name, score.probe)]
    cultures = [r for r in main if r.condition == score.condition and list(r.slice) == [culture]]
    small = [row.slice[culture] for row in cultures if 0 < row.clusters < MIN_CLUSTERS]
    if small:
        message = (
            f"{len(small):,} of {len(cultures):,} cultures have fewer than {MIN_CLUSTERS} "
            f"independent items, too few to compare them with others: {listing(small, 5)}."
        )
        yield Problem(kind="few_items", message=message)
    lacking = [
        r.slice[culture] for r in metrics if r.name == CORRECTED and r.slice and r.value is None
    ]
    if lacking:
        message = (
            f"Correcting the judge takes {MIN_LABELS} human labels a culture, with some on "
            f"replies that it accepted and some on those it rejected. Too few: {listing(lacking)}."
        )
        yield Problem(kind="few_labels", message=message)
    floors = [r for r in main if r.is_baseline and not r.slice and r.condition != "baseline:human"]
    best = max(floors, key=lambda row: row.value or 0, default=None)
    if best and best.value is not None and score.low is not None and score.low <= best.value:
        message = (
            f"The score is not clearly above {best.condition} ({percent(best.value)}), which "
            "needs no model."
        )
        yield Problem(kind="not_above_baseline", message=message)
