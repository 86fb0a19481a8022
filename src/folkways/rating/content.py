"""`rate new`: gather what people will rate, from a data set or from a run's replies."""

import logging
import secrets
from dataclasses import dataclass, replace
from pathlib import Path

from folkways.config.base import warn_unused
from folkways.config.groups import DataConfig, SampleConfig
from folkways.config.rating import NewStudyConfig
from folkways.core.errors import InputError, unknown
from folkways.core.paths import expand_home
from folkways.core.request import Media
from folkways.core.wording import listing
from folkways.data.dataset import sample_clusters
from folkways.data.tables.encoding import read_text
from folkways.data.tables.schema import YES_NO, Column
from folkways.loading.items import load_items, unused_by_source, unused_by_task
from folkways.loading.tasks import open_task
from folkways.rating.create import claim_output, create_study
from folkways.rating.form import RATERS
from folkways.rating.forms import REPLIES, find_form
from folkways.rating.rejections import without_rejected
from folkways.rating.reply_sample import draw_replies, find_pictures
from folkways.rating.store import PLACE, Settings
from folkways.stats.measure import CLUSTER
from folkways.storage.card import Card, read_card
from folkways.storage.data_folder import Row
from folkways.storage.folder import read_run, stored_record
from folkways.storage.lock import locked
from folkways.storage.review import REJECTED
from folkways.tasks.registry import task_names

_GOLD = Column("gold", "label", labels=YES_NO)


@dataclass(frozen=True)
class Content:
    """What a study is made from."""

    task: str
    rows: list[Row]
    media: dict[str, Media]
    media_columns: dict[str, str]
    """The kind of each, picture or video. Raters see the first."""
    card: Card | None = None


def new_study(folder: Path, config: NewStudyConfig) -> None:
    """Make a study in `folder`, of a data set's items or of a run's replies."""
    if not (config.task and config.dataset.data):
        raise InputError("A new study needs --task TASK and --data DATA.")
    if config.task not in (*task_names(), REPLIES):
        raise unknown("task", config.task, [*task_names(), REPLIES])
    with locked(folder):
        claim_output(folder)
        _make_study(folder, config.task, config)


def _make_study(folder: Path, task: str, config: NewStudyConfig) -> None:
    data = config.dataset.data
    path = expand_home(data)
    if task == REPLIES or stored_record(path):
        content = _replies(path, task, config.dataset)
    else:
        content = _items(task, config.dataset)
    if not find_form(content.task).heeds_agree:
        config = config.drop_unused({"agree": f"a study of {content.task} has a rule of its own"})
    settings = Settings(
        task=content.task,
        source=path.name if path.exists() else data,
        invitation=secrets.token_urlsafe(16),
        secret=secrets.token_urlsafe(24),
        agree=config.agree,
        per_rater=config.per_rater,
        completion_code=config.completion_code,
        consent=read_text(config.consent).strip() if config.consent else None,
        licence=config.licence,
        card=content.card,
        media_columns=content.media_columns,
    )
    numbered = [row | {PLACE: at} for at, row in enumerate(content.rows)]
    create_study(folder, settings, numbered, content.media, config.dataset.sample.seed)


def _items(name: str, config: DataConfig) -> Content:
    """Load a data set, in which the columns that raters will fill may still be empty."""
    task = open_task(name)
    form = find_form(name)
    columns = [
        replace(column, may_be_empty=True) if column.name in form.filled_by_raters else column
        for column in task.columns
    ]
    columns.append(_GOLD)
    # The sample is drawn last, so that rejected items take no places in it.
    unlimited = config.model_copy(update={"sample": SampleConfig()})
    dataset = load_items(task, unlimited, needs_media=True, columns=columns).selected
    card = read_card(dataset.source.folder) if dataset.source.folder else None
    if card:
        dataset, card = without_rejected(dataset, card, form(RATERS))
    if limit := config.sample.limit:
        culture = task.layout.culture
        drawn = sample_clusters(dataset.frame, CLUSTER, culture, limit, config.sample.seed)
        dataset = dataset.keep(drawn)
    warn_unused(config.given_among(unused_by_source(dataset.source) | unused_by_task(task)))

    implied = {"id", *form.derived_columns}
    given = dataset.given - {REJECTED} if card else dataset.given
    names = [name for name in dataset.frame.columns if name in given | implied]
    known = {column.name for column in columns} | implied | {"language", "parallel"}
    further = [name for name in names if name not in known]
    if further and not card:
        logging.getLogger("folkways").warning(
            "The export will publish these columns too: %s.", listing(further, 30)
        )

    is_gold = dataset.frame[_GOLD.name].eq_missing("true")
    rows = dataset.frame.select(names).with_columns(is_gold).to_dicts()
    for row in rows:
        if row[_GOLD.name] and form.answer_column and not row.get(form.answer_column):
            raise InputError(f"The gold item {row['id']} needs its right answer.")
    return Content(name, rows, dict(dataset.media), dataset.media_columns, card)


def _replies(folder: Path, task: str, config: DataConfig) -> Content:
    """Take a sample of a run's replies to open questions."""
    run = read_run(folder)
    rows = draw_replies(run, config)
    if task != REPLIES:
        reason = f"{config.data} is a run of {run.record.task}, so the study is of its replies"
        warn_unused({"task": f"{reason}. To rate a data set, give that as --data"})
    used = ("data", "media_root", *SampleConfig.options())
    of_tables = [name for name in config.options() if name not in used]
    warn_unused(config.given_among(dict.fromkeys(of_tables, "the replies come from a run")))

    media = find_pictures(run, folder, {row["id"] for row in rows}, config.media_root)
    for row in rows:
        row["image"] = row["id"] if row["id"] in media else None
    return Content(REPLIES, rows, media, {"image": "picture"})
