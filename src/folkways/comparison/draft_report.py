"""`report DATA`: read a built data set, check it, and render its page."""

from pathlib import Path

from folkways.config.measuring import CheckConfig, ReportConfig
from folkways.core.errors import InputError
from folkways.reporting.draft import render_draft
from folkways.storage.card import read_card
from folkways.storage.data_folder import TABLE
from folkways.storage.review import read_rows
from folkways.tasks.registry import find_task
from folkways.validation.data import check_data


def draft_page(config: ReportConfig) -> str | None:
    """Render the page of the data set that `config` names. None if it names no such set."""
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
    checked = check_data(CheckConfig.of(task=card.task, data=Path(folder)))
    task = find_task(card.task)
    return render_draft(folder, card, rows, task, checked.problems, config.out, not config.no_media)
