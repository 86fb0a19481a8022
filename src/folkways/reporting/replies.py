"""The items and replies of one task, packed as the page's script draws them.

An item is stored once, with each run's replies beside it. Whatever recurs is kept in a list of its
own, and named by its place there.
"""

import json
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

from jinja2 import Template

from folkways.reporting.overview import Entry, Leaderboard
from folkways.reporting.shown import LONGEST_REPLY, is_miss, shown_items
from folkways.reporting.terms import condition_meaning
from folkways.reporting.view import RunView
from folkways.storage.data_folder import Row
from folkways.storage.folder import Run

_MOST_FILTER_CHOICES = 300
_MOST_PICTURE_BYTES = 30_000_000
_LONGEST_NOTE = 600
_DECIMALS = 6


class _Kind(NamedTuple):
    """What many replies have in common."""

    probe: str
    condition: str
    result: str
    is_miss: bool
    score: float | None
    caption: str


class _Places(dict[Hashable, int]):
    """Gives each distinct value the next number."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return self[value]


@dataclass
class _Item:
    row: Row
    pictures: list[str] = field(default_factory=list)
    by_run: dict[int, tuple[int, list[list[object]]]] = field(default_factory=dict)
    """What the task's template says of it, and its replies."""
    has_miss: bool = False


def packed_replies(
    entries: Sequence[tuple[Leaderboard, Entry]], item_template: Template, with_media: bool
) -> str:
    """Pack the runs of one task as JSON, escaped for the text of an element."""
    runs = [entry.run for _, entry in entries]
    layout = runs[0].record.layout
    texts = _Places()
    kinds = _Places()
    items: dict[Hashable, _Item] = {}
    for (_, entry), shown in zip(entries, shown_items(runs), strict=True):
        view = RunView(entry.run, with_media)
        context = view.context()
        for row in view.with_replies(shown):
            item = items.setdefault(_identity(row, layout.culture), _Item(row))
            item.pictures = item.pictures or row["_thumbnails"]
            item.has_miss |= any(reply["is_miss"] for reply in row["_replies"])
            replies = [_packed(reply, entry.run, kinds) for reply in row["_replies"]]
            about = item_template.render(context, item=row).strip()
            item.by_run[entry.number] = (texts[about], replies)

    slices = list(dict.fromkeys(name for run in runs for name in run.record.layout.slices))
    pictures = _pictures_that_fit(list(items.values()))
    groups: dict[Hashable, list[object]] = {}
    for identity, item in items.items():
        row = item.row
        facts = [str(row.get(name) or "") for name in [layout.culture, *slices]]
        places = [pictures[picture] for picture in item.pictures if picture in pictures]
        is_grouped = layout.group != "id" and row[layout.group]
        group = (row.get(layout.stratify_by or ""), row[layout.group]) if is_grouped else identity
        groups.setdefault(group, []).append([row["id"], facts, places, item.by_run])

    conditions = dict.fromkeys(name for run in runs for name in run.record.settings.conditions)
    task = {
        "culture": layout.culture,
        "slices": slices,
        "mostChoices": _MOST_FILTER_CHOICES,
        "hasPairs": layout.group == "pair",
        "runs": _runs(entries),
        "conditions": {name: condition_meaning(name, layout.notes) for name in conditions},
        "leftOut": _left_out(entries, list(items.values())),
        "lacksPictures": any(item.pictures for item in items.values())
        and not all(item.pictures and item.pictures[0] in pictures for item in items.values()),
        "kinds": list(kinds),
        "texts": list(texts),
        "pictures": [f"data:image/webp;base64,{picture}" for picture in pictures],
        "groups": list(groups.values()),
    }
    return escape(json.dumps(task, ensure_ascii=False, separators=(",", ":")), quote=False)


def _identity(row: Row, culture: str) -> Hashable:
    """Two tables may use one id for different things, which their files then tell apart."""
    files = (str(row.get(column)).rpartition("/")[2] for column in ("image", "video"))
    return row["id"], row[culture], *files


def _packed(reply: Row, run: Run, kinds: _Places) -> list[object]:
    caption = [reply["probe"]] if len(run.record.layout.metrics) > 1 else []
    caption.append(reply["condition"])
    for name, words in (("wording", "wording"), ("sample", "sample"), ("rotation", "rotated by")):
        if reply.get(name):
            caption.append(f"{words} {reply[name]}")
    score = reply["score"] and round(reply["score"], _DECIMALS)
    cell = (reply["probe"], reply["condition"])
    kind = _Kind(*cell, reply["result"], reply["is_miss"], score, ", ".join(caption))
    notes = [_cut(note, _LONGEST_NOTE) for note in _notes(reply)]
    return [kinds[kind], _cut(reply["reply"] or "", LONGEST_REPLY), *notes]


def _notes(reply: Row) -> list[str]:
    """Say what was read from a reply, and why it got its verdict."""
    notes = [f"chose: {reply['chosen']}"] if reply.get("chosen") else []
    for kind, name in (("verbal", "Verbal"), ("nonverbal", "Non-verbal")):
        if grade := reply.get(f"{kind}_score"):
            said = reply.get(f"{kind}_answer") or "none"
            notes.append(f"{name} evidence, {grade:g} of 5: {said}")
    if why := reply["reason"] or reply.get("verdict_reason"):
        notes.append(why)
    return notes


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… [cut here; whole in replies.jsonl]"


def _pictures_that_fit(items: list[_Item]) -> _Places:
    pictures = _Places()
    size = 0
    for item in sorted(items, key=lambda item: not item.has_miss):
        if size > _MOST_PICTURE_BYTES:
            break
        for picture in item.pictures:
            if picture not in pictures:
                size += len(picture)
                pictures[picture] = len(pictures)
    return pictures


def _runs(entries: Sequence[tuple[Leaderboard, Entry]]) -> list[dict[str, Any]]:
    namesakes = Counter(entry.model for _, entry in entries)
    return [
        {
            "number": str(entry.number),
            "name": entry.model if namesakes[entry.model] == 1 else f"{entry.model} ({board.name})",
            "conditions": entry.run.record.settings.conditions,
        }
        for board, entry in entries
    ]


def _left_out(entries: Sequence[tuple[Leaderboard, Entry]], items: list[_Item]) -> str:
    """Say how much the page lacks, or nothing if it has every item."""
    every: set[str] = set()
    missed: set[str] = set()
    for _, entry in entries:
        every.update(entry.run.items["id"])
        missed.update(entry.run.replies.filter(is_miss(entry.run))["id"].unique())
    shown = {item.row["id"] for item in items}
    if shown == every:
        return ""
    misses = f"{len(missed & shown):,} of the {len(missed):,} that have a wrong reply"
    if missed <= shown:
        misses = "every one that has a wrong reply"
    return (
        f"This page holds {len(shown):,} of the {len(every):,} items, with {misses}. "
        "The figures cover all, and replies.jsonl in each run's folder has every reply."
    )
