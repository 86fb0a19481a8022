"""The page for looking over a built data set, before volunteers see it."""

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from folkways.core.problem import Problem
from folkways.data.media import FileMedia
from folkways.reporting.draft_folder import DraftFolder
from folkways.reporting.page import environment
from folkways.reporting.thumbnails import thumbnails_of
from folkways.storage.card import Card, Changes
from folkways.storage.data_folder import Row
from folkways.storage.marks import sealed
from folkways.tasks.base import Task
from folkways.tasks.registry import find_task

_MOST_ITEMS = 10_000
_MOST_WITH_PICTURES = 3000
_FEW_PICTURES = 600
_THREADS = 4
_FILTERS = ("country", "dimension", "context", "label", "category", "facet")


@dataclass
class DraftItem:
    id: str
    cells: dict[str, str]
    """Its columns as text, but for its id and media."""
    empty: list[str]
    """The task's required columns that it has not filled."""
    media: list[tuple[Path, str]]
    """Each picture or clip, with its kind."""
    warnings: list[str]
    thumbnails: Sequence[tuple[str, list[str]]] = ()
    """The address of each file, with its picture or its frames."""


def render_draft(
    draft: DraftFolder, problems: Sequence[Problem], page: Path, with_media: bool
) -> str:
    """Render the page that is to be written to `page`. `problems` are those that `check` finds."""
    card = draft.card
    rows = draft.rows
    task = find_task(card.task)
    kinds_by_id: dict[str, list[str]] = {}
    for problem in problems:
        for name in problem.ids:
            kinds_by_id.setdefault(name, []).append(problem.kind.replace("_", " "))
    groups = [
        [_item(row, draft.path, task, kinds_by_id) for row in group]
        for group in _groups_in_turn(rows, task)
    ]
    shown = _first(groups, _MOST_ITEMS)
    pictured = [item for group in _first(shown, _MOST_WITH_PICTURES) for item in group]
    if with_media:
        _add_thumbnails(pictured, page)
    items = [item for group in shown for item in group]
    choices = {
        name: sorted({item.cells.get(name, "") for item in items} - {""}) for name in _FILTERS
    }
    template = environment().get_template("draft.html")
    script = (Path(__file__).parent / "templates/draft.js").read_text("utf-8")
    text = template.render(
        name=draft.path.resolve().name,
        card=card,
        total=len(rows),
        shown=len(items),
        pictured=len(pictured) if with_media else len(items),
        cultures=Counter(str(row.get(task.layout.culture) or "any") for row in rows),
        groups=shown,
        filters={name: own for name, own in choices.items() if len(own) > 1},
        problems=problems,
        marks=_marks(card),
        script=script,
    )
    return sealed(text)


def _marks(card: Card) -> list[tuple[str, set[str]]]:
    """List the ids that the last build added, changed, or kept as the user edited them."""
    changes = card.changes or Changes()
    return [(name, set(getattr(changes, name))) for name in ("added", "changed", "edited")]


def _groups_in_turn(rows: Sequence[Row], task: type[Task]) -> list[list[Row]]:
    """Keep pairs and sets whole, and let the cultures take turns, so that a cut spares none."""
    groups: dict[object, list[Row]] = {}
    for at, row in enumerate(rows):
        name = row.get(task.layout.group)
        groups.setdefault((str(row.get("dimension")), str(name)) if name else at, []).append(row)
    taken: Counter[str] = Counter()
    turns = []
    for group in groups.values():
        culture = str(group[0].get("country"))
        turns.append((taken[culture], culture, group))
        taken[culture] += 1
    return [group for *_, group in sorted(turns, key=lambda turn: turn[:2])]


def _first(groups: Sequence[list[DraftItem]], most: int) -> list[list[DraftItem]]:
    kept = []
    for group in groups:
        most -= len(group)
        if most < 0:
            break
        kept.append(group)
    return kept


def _item(row: Row, folder: Path, task: type[Task], warnings: dict[str, list[str]]) -> DraftItem:
    cells = {name: _as_text(cell) for name, cell in row.items() if cell not in (None, "", [])}
    name = cells.pop("id", "")
    media = []
    empty = []
    for column in task.columns:
        spellings = [column.name, *column.aliases]
        if column.kind not in ("picture", "video"):
            if column.required and not any(spelling in cells for spelling in spellings):
                empty.append(column.name)
            continue
        for spelling in (*spellings, "file_name"):
            if spelling in cells:
                path = folder / cells.pop(spelling)
                # A page may be passed on, so it shows no file from outside the set.
                if path.resolve().is_relative_to(folder.resolve()):
                    media.append((path, str(column.kind)))
    return DraftItem(name, cells, empty, media, list(dict.fromkeys(warnings.get(name, []))))


def _as_text(cell: object) -> str:
    return " · ".join(map(str, cell)) if isinstance(cell, list) else str(cell)


def _add_thumbnails(items: Sequence[DraftItem], page: Path) -> None:
    files = dict(media for item in items for media in item.media)
    side = 320 if len(files) <= _FEW_PICTURES else 160

    def make(path: Path) -> list[str]:
        return thumbnails_of(FileMedia(path.name, path), files[path], side)

    with ThreadPoolExecutor(_THREADS) as pool:
        made = dict(zip(files, pool.map(make, files), strict=True))
    for item in items:
        item.thumbnails = [(_address(path, page), made[path]) for path, _ in item.media]


def _address(path: Path, page: Path) -> str:
    try:
        return quote(Path(os.path.relpath(path, page.parent)).as_posix())
    except ValueError:  # on another drive
        return path.absolute().as_uri()
