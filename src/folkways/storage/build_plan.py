"""What a dry run of `build` gives."""

from pydantic import BaseModel, Field

from folkways.core.problem import Problem
from folkways.storage.aim import Aim


class BuildCounts(BaseModel):
    items: int = 0
    """How many the set would hold if nothing more were refused."""
    requests: int = 0
    """To the writer and to the generator together, cached or not."""
    drafts: int = 0
    """The requests to the writer."""
    pictures: int = 0
    """The requests to the generator."""
    cached: int = 0
    to_ask: int = 0
    estimated_cost: float | None = None
    """With drafts of a usual length. None if no price was given."""
    highest_cost: float | None = None
    """With every draft at its token limit."""


class BuildDryRun(BuildCounts):
    """What the first pass of a build would ask and cost."""

    dry_run: bool = True
    task: str
    by_country: dict[str, BuildCounts] = {}
    """By context, for `values`."""
    aim: Aim | None = Field(None, exclude_if=lambda aim: aim is None)
    excluded_norms: int | None = Field(None, exclude_if=lambda number: number is None)
    """Both are as on the card."""
    warnings: list[Problem] = []
