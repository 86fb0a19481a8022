"""Test the papers' claims on each task of an audit."""

import logging
from collections import Counter
from collections.abc import Sequence

from folkways.auditing.across_models import group_analyses, size_analyses
from folkways.auditing.lineup import Lineup
from folkways.auditing.within_models import evidence_analyses, gap_analyses
from folkways.storage.analyses import Analysis

_CLAIMS = (size_analyses, group_analyses, gap_analyses, evidence_analyses)


def analyse(lineups: Sequence[Lineup]) -> list[Analysis]:
    _warn_of_split_tasks(lineups)
    return [analysis for lineup in lineups for claim in _CLAIMS for analysis in claim(lineup)]


def _warn_of_split_tasks(lineups: Sequence[Lineup]) -> None:
    labelled = (
        one for one in lineups if any(m.traits.family or m.traits.group for m in one.members)
    )
    for task, parts in Counter(lineup.members[0].task for lineup in labelled).items():
        if parts > 1:
            logging.getLogger("folkways").warning(
                "The runs of %s differ in their data, condition or judge. Sizes and groups are "
                "compared only among those that agree.",
                task,
            )
