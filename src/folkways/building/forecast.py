"""Count and price the requests of a dry run."""

import base64
import hashlib
import io
from collections import Counter, defaultdict
from collections.abc import Sequence

from PIL import Image

from folkways.core.problem import Problem
from folkways.core.reply import Reply
from folkways.core.request import Request
from folkways.engine.cost import Price
from folkways.storage.build_plan import BuildCounts, BuildDryRun
from folkways.storage.card import Card
from folkways.storage.data_folder import Row, culture_of


class Forecast:
    def __init__(self) -> None:
        self._total = BuildCounts()
        self._by_culture: defaultdict[str, BuildCounts] = defaultdict(BuildCounts)
        self._doubts: dict[str, str] = {}

    def count(
        self,
        culture: str | None,
        is_picture: bool,
        request: Request,
        price: Price | None,
        is_cached: bool,
        guess: Reply | None,
    ) -> None:
        """Count a request. `guess` is a reply of the usual length, if one is known."""
        usual = highest = 0.0
        if price and not is_cached:
            usual = price.paid(request, guess) if guess else price.estimate(request)
            highest = max(usual, price.estimate(request))
        for counts in (self._total, *([self._by_culture[culture]] if culture else [])):
            counts.requests += 1
            counts.pictures += is_picture
            counts.drafts += not is_picture
            counts.cached += is_cached
            counts.to_ask += not is_cached
            if price:
                counts.estimated_cost = (counts.estimated_cost or 0.0) + usual
                counts.highest_cost = (counts.highest_cost or 0.0) + highest

    def doubt(self, kind: str, message: str) -> None:
        self._doubts[message] = kind

    def result(self, card: Card, rows: Sequence[Row]) -> BuildDryRun:
        self._total.items = len(rows)
        for culture, items in Counter(map(culture_of, rows)).items():
            self._by_culture[culture].items = items
        return BuildDryRun(
            **dict(self._total),
            task=card.task,
            aim=card.aim,
            excluded_norms=card.excluded_norms,
            by_country=dict(sorted(self._by_culture.items())),
            warnings=[Problem(kind=kind, message=text) for text, kind in self._doubts.items()],
        )


def made_up_picture(name: str) -> str:
    """Stand in for a generator's reply, with a tiny picture that no other name has."""
    file = io.BytesIO()
    pixels = hashlib.shake_128(name.encode()).digest(8 * 8 * 3)
    Image.frombytes("RGB", (8, 8), pixels).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()
