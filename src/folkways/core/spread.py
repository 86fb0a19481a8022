"""How much the clusters of a paired difference vary, from which its power follows."""

from typing import NamedTuple


class Spread(NamedTuple):
    variance: float
    """Of the clusters' jackknife values, on the scale that the figure is reported on."""
    span: float = 1.0
    """The width of that scale."""
    is_share: bool = True
