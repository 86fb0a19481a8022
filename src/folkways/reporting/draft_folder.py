"""`report DATA`: find and read the built data set that the command names."""

from dataclasses import dataclass
from pathlib import Path

from folkways.config.measuring import ReportConfig
from folkways.core.errors import InputError
from folkways.storage.card import Card, read_card
from folkways.storage.data_folder import TABLE, Row
from folkways.storage.review import read_rows


@dataclass(frozen=True)
class DraftFolder:
    path: Path
    card: Card
    rows: list[Row]


def read_draft(config: ReportConfig) -> DraftFolder | None:
    """Read the data set that `config` names. None if it names no such set."""
    folders = [path.parent if path.name == TABLE else path for path in config.runs]
    cards = [read_card(folder) for folder in folders]
    if not any(cards):
        return None
    card = cards[0]
    if card is None or len(folders) > 1:
        raise InputError("A data set gets a page of its own. Name it alone.")
    folder = folders[0]
    if not (folder / TABLE).is_file():
        raise InputError(f"{folder} has no {TABLE}, so it has no items to show.")
    config.drop_unused({"tables": "a data set has no figures"})
    rows = read_rows(folder / TABLE, lambda table, problem: InputError(f"{table}: {problem}."))
    return DraftFolder(folder, card, rows)
