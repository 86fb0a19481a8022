"""The decision on one run."""

from folkways.core.decision import Decision
from folkways.storage.results import Results


def decide_run(results: Results) -> Decision:
    return Decision(headline=results.model)
