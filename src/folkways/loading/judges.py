"""Open the judge, and what describes the values that a model names."""

import logging
from dataclasses import replace
from urllib.parse import urlsplit

from folkways.config.base import Unused
from folkways.config.groups import (
    MATCH,
    SUBSTRING,
    BackendConfig,
    CostConfig,
    JudgeConfig,
    VocabularyConfig,
)
from folkways.core.errors import InputError, ModelError
from folkways.judges.base import Judge
from folkways.judges.graded import ModelJudge
from folkways.judges.match import MatchJudge, SubstringJudge
from folkways.judges.nli import DEFAULT_MODEL as ENTAILMENT_MODEL
from folkways.judges.nli import NliJudge
from folkways.judges.reader import ModelReader
from folkways.judges.vocabulary.describing import Describer
from folkways.judges.vocabulary.embedding import DEFAULT_MODEL as SENTENCE_MODEL
from folkways.judges.vocabulary.files import read_lexicon
from folkways.loading.backends import (
    as_price,
    is_local,
    is_served,
    model_settings,
    provider_of,
    read_headers,
)
from folkways.models.base import Model, ModelSettings
from folkways.models.extras import missing_from
from folkways.models.providers import server_url
from folkways.models.registry import open_embedder, open_entailment_model, open_model
from folkways.tasks.base import Task

NO_EMBEDDER = "none"
_SERVER_OPTIONS = ("judge_base_url", "judge_header", "judge_extra_body")


def open_judge(
    config: JudgeConfig, backend: BackendConfig, cost: CostConfig, tested: str | None = None
) -> Judge:
    """Open a judge. Without a `tested` model, the server options are the judge's own."""
    kind, _, name = config.judge.partition("/")
    settings = model_settings(backend)
    if config.judge == MATCH:
        return MatchJudge()
    if config.judge == SUBSTRING:
        return SubstringJudge()
    if kind == "nli":
        return NliJudge(config.judge, open_entailment_model(name or ENTAILMENT_MODEL, settings))
    if not name:
        raise InputError(
            f"Unknown judge '{kind}'. Use match, substring, nli, or a model's PROVIDER/NAME."
        )
    return _open_model_judge(config, settings, cost, tested)


def open_reader(
    config: JudgeConfig, backend: BackendConfig, cost: CostConfig, tested: str | None = None
) -> ModelReader | None:
    """Open the model of --reader. It shares the judge's server, unless their providers differ."""
    if not config.reader:
        return None
    own = config.updated(judge=config.reader)
    if config.is_model and provider_of(config.judge) != provider_of(config.reader):
        own = own.without((*_SERVER_OPTIONS, "judge_thinking", "judge_price"))
    return ModelReader(_open_model_judge(own, model_settings(backend), cost, tested))


def _open_model_judge(
    config: JudgeConfig, settings: ModelSettings, cost: CostConfig, tested: str | None
) -> ModelJudge:
    model = open_model(config.judge, _judge_settings(config, settings, tested))
    if not cost.dry_run:
        model.require_access()
    prices = config.judge_price or (cost.price if is_served(config.judge) else None)
    return ModelJudge(model, config.verdict_tokens, as_price(prices), config.judge_thinking)


def unused_by_judge(config: JudgeConfig) -> Unused:
    """Find the judge's options that this kind of judge cannot use."""
    unused = {}
    if not config.is_model:
        unused["scale"] = "no language model is the judge"
    if not config.models:
        names = (*_SERVER_OPTIONS, "judge_thinking", "judge_max_tokens", "judge_price")
        unused |= dict.fromkeys(names, "no language model is the judge")
    elif all(map(is_local, config.models)):
        unused |= dict.fromkeys(_SERVER_OPTIONS, "the judge runs in this process")
    return unused


def open_describer(
    task: Task, config: VocabularyConfig, backend: BackendConfig, judge: Judge
) -> Describer | None:
    """Open what describes each value named, if the task's answers are lists of values."""
    if not task.layout.answers_are_lists:
        return None
    if isinstance(judge, NliJudge):
        raise InputError("The nli judge cannot sort values. Use a model, or leave out --judge.")
    files = [read_lexicon(path) for path in config.lexicon]
    sorter = judge if isinstance(judge, ModelJudge) else None
    embedder = open_text_embedder(config.embedder, model_settings(backend))
    return Describer(task.settings.prompts, files, sorter, embedder)


def wants_text_embedder(name: str | None) -> bool:
    """Unless one is named, a machine that cannot have the default one goes on without."""
    return name != NO_EMBEDDER and bool(name or not missing_from("local"))


def open_text_embedder(name: str | None, settings: ModelSettings) -> Model | None:
    if not wants_text_embedder(name):
        return None
    model = open_embedder((name or SENTENCE_MODEL).removeprefix("hf/"), settings)
    try:
        model.identity()
    except ModelError as error:
        if name:
            raise
        logging.getLogger("folkways").warning("%s Going on without embeddings.", error)
        return None
    return model


def _judge_settings(
    config: JudgeConfig, settings: ModelSettings, tested: str | None
) -> ModelSettings:
    """A gateway's credentials go to no other host, and the tested model's fields to no judge."""
    url = config.judge_base_url
    if not url and (tested is None or provider_of(tested) == provider_of(config.judge)):
        url = settings.base_url
    if tested:
        is_same_host = _host(config.judge, url) == _host(tested, settings.base_url)
        keeps_version = is_same_host or provider_of(config.judge) == "azure"
        settings = replace(
            settings,
            headers=settings.headers if is_same_host else {},
            api_version=settings.api_version if keeps_version else None,
            extra_body={},
        )
    headers = {**settings.headers, **read_headers(config.judge_header)}
    return replace(
        settings,
        base_url=url,
        headers=headers,
        extra_body={**settings.extra_body, **config.judge_extra_body},
        thinking=config.judge_thinking,
    )


def _host(spec: str, base_url: str | None) -> str | None:
    if not is_served(spec):
        return None
    return urlsplit(server_url(provider_of(spec), base_url)).netloc
