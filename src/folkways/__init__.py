"""Measure how well vision-language models understand the world's cultures.

The names here and in `folkways.plugins` are the public interface. All else is internal.
"""

from folkways.api.build import build
from folkways.api.cache import cache
from folkways.api.evaluate import audit, demo, run, score
from folkways.api.prompts import prompts
from folkways.api.rate import rate
from folkways.api.results import compare, report
from folkways.api.train import train
from folkways.api.validate import agreement, check, judge
from folkways.core.errors import FolkwaysError, InputError, ModelError, StorageError
from folkways.core.metric import Metric
from folkways.core.version import VERSION
from folkways.storage.results import Audit, DryRun, Results

__version__ = VERSION
__all__ = [
    "Audit",
    "DryRun",
    "FolkwaysError",
    "InputError",
    "Metric",
    "ModelError",
    "Results",
    "StorageError",
    "agreement",
    "audit",
    "build",
    "cache",
    "check",
    "compare",
    "demo",
    "judge",
    "prompts",
    "rate",
    "report",
    "run",
    "score",
    "train",
]
