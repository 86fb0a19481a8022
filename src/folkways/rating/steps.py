"""`rate`: make a study, serve it, follow it, and export what it validated."""

import logging
from contextlib import closing
from pathlib import Path

from folkways.config.base import flag
from folkways.config.rating import RateConfig, ServeConfig, WithdrawConfig
from folkways.core.errors import InputError
from folkways.rating.content import new_study
from folkways.rating.export import export_study
from folkways.rating.progress import snapshot, status_of
from folkways.rating.study import Study
from folkways.rating.withdrawal import withdraw
from folkways.storage.card import DataSet
from folkways.storage.study_status import StudyStatus, Withdrawal

_STEPS_WITH_OPTIONS = ("new", "serve", "export", "withdraw")
# Version 0.1 let any step take these, so elsewhere they get a warning and not an error.
_TOLERATED = (
    "overwrite",
    "seed",
    "column",
    "label",
    "sheet",
    "encoding",
    "media_root",
    "skip_missing",
    "allow_urls",
)


def rate_step(config: RateConfig) -> StudyStatus | DataSet:
    """Do one step of `rate`. Returns the exported data set, or else the study's status."""
    config = _without_other_steps(config)
    if config.step == "new":
        new_study(config.study, config.new)
    with closing(Study(config.study)) as study:
        if config.step == "export":
            out = config.export.out
            if out is None:
                raise InputError("Say where to write, with --out DIR.")
            card = export_study(study, out, config.export.overwrite)
            return DataSet(path=out, **dict(card))
        withdrawal = None
        if config.step == "withdraw":
            withdrawal = _withdraw(study, config.withdraw)
        if config.step == "serve":
            _serve(study, config.serve)
        if config.step == "end":
            study.end()
        if config.step == "reopen":
            study.reopen()
        status = status_of(study, snapshot(study))
        status.withdrawal = withdrawal
        return status


def _without_other_steps(config: RateConfig) -> RateConfig:
    """Refuse the options that belong to another step, or drop them with a warning."""
    unused = {}
    for step in _STEPS_WITH_OPTIONS:
        if step == config.step:
            continue
        for name in getattr(config, step).given():
            is_here = name == "out" and config.export.out == Path()  # once taken for unset
            if name not in _TOLERATED and not is_here:
                raise InputError(f"{flag(name)} belongs to `rate {step}`.")
            unused[name] = f"it belongs to `rate {step}`"
    return config.drop_unused(unused)


def _serve(study: Study, config: ServeConfig) -> None:
    from folkways.rating.serving import EVERYWHERE, LOOPBACK, serve

    if config.host:
        config = config.drop_unused({"lan": "--host says where to listen"})
    default_host = EVERYWHERE if config.lan else LOOPBACK
    serve(study, config.host or default_host, config.port, config.public_url)


def _withdraw(study: Study, config: WithdrawConfig) -> Withdrawal:
    if not (config.rater or config.item):
        raise InputError("Say what to withdraw, with --rater NAME or --item ID.")
    withdrawal = withdraw(study, config.rater, config.item, config.dry_run)
    if not config.dry_run:
        logging.getLogger("folkways").warning(
            "An earlier export holds what was withdrawn until you export into its folder again."
        )
    return withdrawal
