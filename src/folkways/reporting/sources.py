"""Say which deployment gave a model's replies, and how many were not asked for this time."""

from collections.abc import Iterator, Sequence

from folkways.core.decision import Claim
from folkways.core.wording import age_words, count, in_prose, listing
from folkways.reporting.contender import Contender
from folkways.storage.results import Results


def source_claims(runs: Sequence[Contender]) -> Iterator[Claim]:
    """Tell of all the runs of one model at once."""
    if words := source_words([one.results for one in runs]):
        yield runs[0].claim("source", f"For {runs[0].model}, {words}.")


def source_words(runs: Sequence[Results]) -> str:
    parts = list(_reuse(runs))
    if tags := dict.fromkeys(run.deployment for run in runs if run.deployment):
        parts.append(f"the deployment is {listing(tags)}")
    if served := dict.fromkeys(name for run in runs for name in run.served_by):
        parts.append(f"the server reported the model {listing(served, 3)}")
    return in_prose(parts) if parts else ""


def _reuse(runs: Sequence[Results]) -> Iterator[str]:
    reused = sum(run.reused.count for run in runs)
    if not reused:
        return
    ages = []
    oldest = max((run.reused for run in runs), key=lambda one: -1 if one.age is None else one.age)
    if oldest.oldest and oldest.age is not None:
        ages.append(f"up to {age_words(oldest.age)} old, from {oldest.oldest:%Y-%m-%d}")
    if undated := sum(run.reused.undated for run in runs):
        ages.append(f"{undated:,} of unknown age")
    replies = count(sum(sum(run.outcomes.values()) for run in runs), "reply", "replies")
    yield f"{reused:,} of {replies} came from the cache ({'; '.join(ages)})"
