"""What a run is made of: its task, items, conditions and probes, and the requests that follow."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product

import polars as pl

from folkways.core.errors import InputError
from folkways.core.hashing import derive_seed
from folkways.core.metric import CORRECTED, LANGUAGE_GAP
from folkways.core.problem import Problem
from folkways.core.reply import Reply
from folkways.core.request import Decoding, Request
from folkways.core.rotation import rotated
from folkways.core.wording import listing
from folkways.data.dataset import Dataset, Item
from folkways.tasks.base import Task, Turn, conditions_of, parts_of, probes_of
from folkways.tasks.declarations import Condition, Probe
from folkways.tasks.frames import KEY, OPTIONS, REPLY, ROTATION, key_of
from folkways.tasks.metrics import ACCURACY, Setup


@dataclass(frozen=True)
class Workload:
    task: Task
    whole: Dataset
    dataset: Dataset
    """What is left after --skip-missing and --limit."""
    skipped: dict[str, int]
    slices: list[str]
    conditions: list[str]
    probes: list[str]
    is_corrected: bool = False
    """Whether people's verdicts correct the judge."""
    gap_by: list[str] = field(default_factory=list)
    """The columns beside the culture whose values are tested for gaps."""
    crossings: list[str] = field(default_factory=list)
    """The slices by several columns, such as country*facet."""
    reference_language: str | None = None
    """Where translations are paired: the language that the others are measured against."""
    wordings: int = 1
    """In how many wordings the replies were asked."""
    warnings: list[Problem] = field(default_factory=list)
    untranscribable: dict[str, Reply] = field(default_factory=dict)
    """The clips whose transcription failed, with that failure."""

    @property
    def population(self) -> dict[str, int]:
        """Count each culture's items in the data that --limit drew from. Empty for no sample."""
        layout = self.task.layout
        sizes = Counter(self.whole.frame[layout.culture]) - Counter(self.skipped)
        # Where figures are kept apart by a column, a sample holds whole sets of every culture.
        if layout.stratify_by or sizes.total() == len(self.dataset.frame):
            return {}
        return dict(sorted(sizes.items()))

    @property
    def declared_conditions(self) -> list[Condition]:
        declared = conditions_of(self.task)
        return [declared[name] for name in self.conditions]

    @property
    def reported_probes(self) -> list[Probe]:
        """The probes that pool any of those asked, and then those asked."""
        declared = probes_of(self.task)
        pools = [probe for probe in declared.values() if set(probe.pools) & set(self.probes)]
        return [*pools, *(declared[name] for name in self.probes)]

    @property
    def metrics(self) -> dict[str, list[str]]:
        """The names of each probe's metrics, with its headline first."""
        settings = self.task.settings
        setup = Setup(
            self.dataset.frame,
            self.conditions,
            settings.has_model_judge,
            settings.rotates_options,
            settings.option_labels,
        )
        names = {probe.name: probe.metric_names(setup) for probe in self.reported_probes}
        if self.reference_language:
            for own in names.values():
                own += [LANGUAGE_GAP] if ACCURACY.name in own else []
        if self.is_corrected:
            first = self.reported_probes[0].name
            names[first] += [CORRECTED, f"{self.task.layout.culture}_gap_corrected"]
        return names

    @property
    def five_point_metrics(self) -> list[str]:
        """The reported metrics that run from 1 to 5."""
        names = self.metrics
        return [
            name
            for probe in self.reported_probes
            for name in names[probe.name]
            if name in probe.five_point_metrics()
        ]

    @property
    def is_judged(self) -> bool:
        """Whether any score rests on the judge's verdicts."""
        kinds = {probe.judge for probe in self.reported_probes}
        return "any" in kinds or ("model" in kinds and self.task.settings.has_model_judge)

    def keys(self, samples: int) -> pl.DataFrame:
        """Make a row for each request, in the order of the items."""
        items = self.dataset.frame.with_row_index("_position")
        parts = []
        for condition in self.declared_conditions:
            turns = self._turns(condition.name, samples)
            if not turns:
                continue
            asked = items.filter(condition.applies(items))
            asked = asked.unique(condition.once_per, keep="first", maintain_order=True)
            cells = pl.DataFrame(turns, KEY[1:], orient="row")
            parts.append(
                asked.select("_position", "id").join(
                    cells, how="cross", maintain_order="left_right"
                )
            )
        if not parts:
            raise InputError(
                f"{listing(self.probes)} is not asked under {listing(self.conditions)}."
            )
        every = pl.concat(parts).sort("_position", maintain_order=True)
        keys = every.select(KEY)
        if self.task.settings.rotates_options:
            each = items.select("id", pl.int_ranges(pl.col(OPTIONS).list.len()).alias(ROTATION))
            keys = keys.join(each.explode(ROTATION), on="id", maintain_order="left_right")
        return keys.with_row_index(REPLY)

    def requests(
        self, keys: pl.DataFrame, decoding: Decoding, system: str | None
    ) -> Iterator[tuple[int, Request]]:
        """Make the request for each key, tagged with the key's number."""
        is_choosing = self.task.settings.answer_mode == "likelihood"
        is_prefilled = self.task.settings.answer_mode == "prefill"

        @lru_cache(maxsize=64)
        def item_at(position: int) -> Item:
            return Item(self.dataset.frame.row(position, named=True), self.dataset)

        is_rotated = ROTATION in keys.columns
        grouped = self._grouped_by_media(keys).select(REPLY, *key_of(keys), "_position")
        for number, *key, position in grouped.iter_rows():
            turn = Turn(*key[1 : len(KEY)])
            item = item_at(position)
            if is_rotated:
                item = replace(item, cells={**item.cells, OPTIONS: rotated(item[OPTIONS], key[-1])})
            # One seed shared across pictures would make their sampled replies alike.
            seed = derive_seed(decoding.seed, *key) if decoding.temperature else decoding.seed
            parts = parts_of(self.task, item, turn)
            choices = tuple(self.task.choices(item)) if is_choosing else ()
            prefill = self._prefill(item, turn) if is_prefilled else ""
            seeded = replace(decoding, seed=seed)
            yield number, Request(parts, seeded, system, turn.sample, choices, prefill)

    def _prefill(self, item: Item, turn: Turn) -> str:
        """A space at its end would be a token that no word of the reply could follow."""
        start = probes_of(self.task)[turn.probe].prefill
        return start(self.task.settings.prompts, item).strip() if start else ""

    def _turns(self, condition: str, samples: int) -> list[Turn]:
        declared = probes_of(self.task)
        turns = []
        for probe in self.probes:
            wordings = declared[probe].wordings_under(condition, self.task.settings.wordings)
            for wording, sample in product(range(wordings), range(samples)):
                turns.append(Turn(condition, probe, wording, sample))
        return turns

    def _grouped_by_media(self, keys: pl.DataFrame) -> pl.DataFrame:
        """Bring the keys about one picture or clip together, and add their items' positions."""
        media = pl.coalesce(*self.dataset.media_columns, "id")
        places = self.dataset.frame.select("id", _position=pl.int_range(pl.len()), _media=media)
        places = places.with_columns(_media=pl.col("_position").min().over("_media"))
        seeing = [condition.name for condition in self.declared_conditions if condition.media]
        is_blind = ~pl.col("condition").is_in(seeing)
        return keys.join(places, on="id").sort("_media", is_blind, REPLY).drop("_media")
