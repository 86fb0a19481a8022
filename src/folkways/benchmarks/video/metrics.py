"""Score labels, evidence and norms, and state the metrics and baselines on those scores."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product

import polars as pl

from folkways.benchmarks.video.answers import LABELS, AnswerReader
from folkways.core.reply import Outcome
from folkways.stats.measure import Measure
from folkways.tasks import labelled
from folkways.tasks.frames import LANGUAGES, REPLY
from folkways.tasks.metrics import MetricSpec, Scored
from folkways.tasks.outcomes import has_outcome
from folkways.text.fold import fold
from folkways.text.replies import without_reasoning

MODALITIES = ("verbal", "nonverbal")
KINDS = (*MODALITIES, "norm")
"""The kinds of text that a model writes, and a judge grades."""
SCALE = (1, 5)
SCORES = ("score", *(f"{kind}_{what}" for kind in KINDS for what in ("score", "overlap")))
EVIDENCE_GRADES = ("verbal_score", "nonverbal_score", "verbal_score_all", "nonverbal_score_all")
HAS_LABEL = pl.col("probe") != "norm"


def with_texts(rows: pl.DataFrame, reader: AnswerReader) -> pl.DataFrame:
    """Add, for each kind, what the model wrote and the references that apply to this probe."""
    is_evidence = pl.col("probe") == "evidence"
    replies = rows.select(pl.when(is_evidence & has_outcome(Outcome.ANSWERED)).then("reply"))
    texts = [reply and without_reasoning(reply) for reply in replies.to_series()]
    hints = [tuple(codes.split()) for codes in rows[LANGUAGES]]
    line = cache(reader.line)  # wordings and samples often get the same reply
    answers = []
    references = []
    for kind in MODALITIES:
        lines = [text and line(text, kind, own) for text, own in zip(texts, hints, strict=True)]
        answers.append(pl.Series(f"{kind}_answer", lines, pl.String))
        evidence = pl.when(is_evidence).then(f"{kind}_evidence")
        references.append(evidence.alias(f"_{kind}_references"))
    return rows.with_columns(
        *answers,
        *references,
        norm_answer=pl.when(~HAS_LABEL).then("answer"),
        _norm_references=pl.when(~HAS_LABEL).then(pl.concat_list("norm")),
    )


def cases(rows: pl.DataFrame, kind: str) -> pl.DataFrame:
    """Make a case for the judge of each text with each of its references."""
    asked = rows.filter(_is_due(kind), pl.col(f"{kind}_answer").is_not_null()).select(
        REPLY,
        question="category" if kind == "norm" else "norm",
        references=f"_{kind}_references",
        answer=f"{kind}_answer",
    )
    return asked.explode("references").with_columns(pl.concat_list("references"))


def score(rows: pl.DataFrame, verdicts: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """Add `score`, and for each kind of text its overlap and its grade on the best reference.

    Where a text is due and the model gave none, it gets the lowest grade.
    """
    least, most = SCALE
    for kind in KINDS:
        texts = rows.select(f"{kind}_answer", f"_{kind}_references").iter_rows()
        overlaps = pl.Series([_best_overlap(*pair) for pair in texts], dtype=pl.Float64)
        rows = rows.with_columns(overlaps.alias(f"{kind}_overlap"))
        grade = pl.lit(None, pl.Float64)
        if kind in verdicts:
            best = verdicts[kind].group_by(REPLY).agg(pl.col("verdict").max().alias(f"_{kind}"))
            rows = rows.join(best, on=REPLY, how="left", maintain_order="left")
            grade = least + (most - least) * pl.col(f"_{kind}").fill_null(0)
        rows = rows.with_columns(pl.when(_is_due(kind)).then(grade).alias(f"{kind}_score"))
    return rows.with_columns(
        score=pl.when(HAS_LABEL).then(labelled.IS_RIGHT).otherwise("norm_score")
    )


def on_five_points(name: str, rows: pl.DataFrame, grade: pl.Expr) -> Measure:
    """State the mean of a 1 to 5 grade. A measure runs from 0 to 1, and is scaled back."""
    least, most = SCALE
    mean = Measure.mean(name, rows, (grade - least) / (most - least))
    return replace(mean, scale=SCALE, is_share=False)


def judged(kind: str) -> MetricSpec:
    """Declare the judge's 1 to 5 for one kind of text. Evidence counts if the label is right."""
    return _five_point(f"{kind}_score", pl.col(f"{kind}_score").cast(pl.Float64))


def judged_over_all_items(kind: str) -> MetricSpec:
    """Declare the judge's 1 to 5 with a wrong label scoring 1, so models share their items."""
    has_reference = pl.col(f"{kind}_overlap").is_not_null()
    is_wrong = (pl.col("score") == 0) & has_reference
    grade = pl.when(is_wrong).then(1).otherwise(pl.col(f"{kind}_score").cast(pl.Float64))
    return _five_point(f"{kind}_score_all", grade)


def overlap(kind: str) -> MetricSpec:
    """Declare the words that one kind of text shares with its best reference. It needs no judge."""
    name = f"{kind}_overlap"
    return replace(MetricSpec.mean(name, name), has_baselines=False)


def majority_and_category(scored: Scored) -> pl.DataFrame:
    """Score both baselines: the commonest label of all, and that of the item's category."""
    items = scored.rows.unique("id", maintain_order=True)
    guesses = items.select("id", _guess=by_category(items))
    rows = scored.rows.join(guesses, on="id", maintain_order="left")
    majority = labelled.majority_rows(rows, LABELS)
    category = labelled.baseline_rows(rows, "category", labelled.always(pl.col("_guess"), LABELS))
    return pl.concat([majority, category])


def by_category(items: pl.DataFrame) -> pl.Series:
    """Guess each item's label as the commonest of its category in the country's other shows.

    A country with one show has its other clips stand in. A tie goes to the commonest label over
    all categories, and then to adherence.
    """
    has_shows = pl.col("show").drop_nulls().n_unique().over("country") > 1
    held_out = pl.when(has_shows).then(pl.coalesce("show", "video")).otherwise("video")
    rows = items.select("country", held_out, "category", "label").rows()

    # Adherences minus violations, by country, show and category. None stands for all of them.
    lead: Counter[tuple[str, str | None, str | None]] = Counter()
    for country, show, category, label in rows:
        for key in product([country], [show, None], [category, None]):
            lead[key] += 1 if label == "adherence" else -1

    guesses = []
    for country, show, category, _ in rows:
        in_category = lead[country, None, category] - lead[country, show, category]
        overall = lead[country, None, None] - lead[country, show, None]
        guesses.append("violation" if (in_category or overall) < 0 else "adherence")
    return pl.Series(guesses, dtype=pl.String)


def _is_due(kind: str) -> pl.Expr:
    """Whether a text is graded: it has a reference and, if it is evidence, the right label."""
    has_reference = pl.col(f"_{kind}_references").list.len().fill_null(0) > 0
    return has_reference & (~HAS_LABEL | (labelled.IS_RIGHT == 1))


def _five_point(name: str, grade: pl.Expr) -> MetricSpec:
    return MetricSpec(
        name,
        lambda scored: [on_five_points(name, scored.rows, grade)],
        when=lambda setup: setup.has_model_judge,
        is_five_point=True,
        has_baselines=False,
    )


def _best_overlap(answer: str | None, references: list[str] | None) -> float | None:
    """Compute the F1 of the tokens that an answer shares with its best reference."""
    given = Counter(fold(answer or ""))
    f1s = []
    for reference in references or ():
        wanted = Counter(fold(reference))
        shared = (given & wanted).total()
        f1s.append(2 * shared / max(given.total() + wanted.total(), 1))
    return max(f1s, default=None)
