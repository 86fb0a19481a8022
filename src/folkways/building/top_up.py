"""--top-up: which requests are worded anew, and what stands in for a rejected item."""

from collections.abc import Iterable

from folkways.storage.card import Dropped
from folkways.storage.ledger import Ledger
from folkways.text.prompts import Prompts

MOST_TAKES = 9
"""How often one request is reworded. Of those refused half the time, 1 in 1,024 is left."""
PROMPT_KEYS = ("top_up_draft", "top_up_draw")
_STAND_IN = " (again)"


class TopUp:
    """The ledger keeps each request's take, so a later build repeats it from the cache."""

    def __init__(self, ledger: Ledger, prompts: Prompts, is_on: bool) -> None:
        self.is_on = is_on
        self._ledger = ledger
        self._prompts = prompts
        self._replaced = set(ledger.replaced)
        self._rejected = set(ledger.review.rejected)
        self._decided = self._rejected | ledger.rewritten()
        self._failed: set[str] = set()
        self._wanted: set[str] = set()
        self._to_replace: set[str] = set()

    def take(self, name: str) -> int:
        """Count how often a request has been reworded. At 0 it is the recipe's own."""
        return self._ledger.takes.get(name, 0) + name.count(_STAND_IN)

    def wording(self, key: str, name: str) -> str:
        """Give the sentence to add to a request at its present take."""
        sentences = self._prompts.phrases(key) or [""]
        return sentences[(self.take(name) - 1) % len(sentences)]

    def failed(self, name: str) -> None:
        """Note a request that other words may mend. It is retaken if the card lists it as lost."""
        self._failed.add(name)

    def retake(self, name: str, most: int = MOST_TAKES) -> None:
        """Have a request reworded in the next round, unless it has been `most` times already."""
        if self._ledger.takes.get(name, 0) < most and name not in self._decided:
            self._wanted.add(name)

    def is_stand_in(self, name: str) -> bool:
        return _STAND_IN in name

    def with_stand_ins(self, name: str) -> list[str]:
        """List a name, and then those of the stand-ins that were made for it."""
        names = [name]
        while names[-1] in self._replaced:
            names.append(names[-1] + _STAND_IN)
        return names

    def replace_if_rejected(self, name: str, ids: Iterable[str]) -> None:
        """Have the next round make a stand-in for `name`, if any of its items was rejected."""
        if name not in self._replaced and not self._rejected.isdisjoint(ids):
            self._to_replace.add(name)

    def next_round(self, dropped: Iterable[Dropped]) -> bool:
        """Move on to the next takes, and return whether there are any."""
        for name in self._failed.intersection(one.what for one in dropped):
            self.retake(name)
        if not (self.is_on and (self._wanted or self._to_replace)):
            return False
        for name in sorted(self._wanted):
            self._ledger.takes[name] = self._ledger.takes.get(name, 0) + 1
        self._replaced |= self._to_replace
        self._ledger.replaced = sorted(self._replaced)
        for names in (self._failed, self._wanted, self._to_replace):
            names.clear()
        return True
