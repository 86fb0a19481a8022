"""What a benchmark brings so that `build` can draft a data set for it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from folkways.building.context import BuildContext
from folkways.config.making import RecipeConfig
from folkways.storage.data_folder import Row

WRITER_OPTIONS = ("model", "temperature", "max_tokens")
"""The options of a recipe that has a model write its drafts."""
TABLE_OPTIONS = ("column", "label", "sheet", "encoding")
"""Those of a recipe whose source is a table."""


@dataclass(frozen=True)
class Recipe:
    """How `build` drafts a data set for one benchmark."""

    build: Callable[[BuildContext], list[Row]]
    """Makes the rows of the task's table. A row names its picture or clip under `file_name`."""
    options: Collection[str] | Callable[[RecipeConfig], Collection[str]] = ()
    """The options of `build` that it heeds, such as `country`, or a function that names them.
    The source and `seed` always count, and a function names `prompts` too where it heeds them.
    Any other option gets a warning, and is not recorded."""
    prompts: str = ""
    """Its wording, as TOML. `--prompts` can replace it."""
    together: Sequence[str] = ()
    """Rows with the same cells in these columns stand or fall together, as a pair's halves do."""

    def options_under(self, config: RecipeConfig) -> set[str]:
        """Name the options that have an effect, given the user's other choices."""
        if callable(self.options):
            return {"source", "seed", *self.options(config)}
        return {"source", "seed", *self.options, *(["prompts"] if self.prompts else [])}
