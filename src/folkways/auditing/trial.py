"""Send a model its first request, so that a wrong key or name shows before an audit spends much."""

import logging
from contextlib import closing
from dataclasses import replace
from itertools import islice

from folkways.core.reply import Finish
from folkways.core.request import Request
from folkways.engine.cache import ReplyCache
from folkways.engine.cost import Budget
from folkways.engine.engine import Engine
from folkways.engine.false_start import is_still_thinking
from folkways.evaluation.output import engine_of, holding_output
from folkways.evaluation.prepare import PreparedRun
from folkways.evaluation.run import first_sample
from folkways.judges.graded import ModelJudge

_MOST_IN_A_CALL = 8


def try_model(run: PreparedRun, budget: Budget) -> None:
    """Make the first call that a run would. Its replies are stored, so the run does not repeat it.

    Raises `ModelError` if no request could succeed.
    """
    name = run.model.name
    with (
        holding_output(run.evaluation),
        engine_of(run.evaluation, budget) as engine,
    ):
        requests = _first_call(run, engine)
        asked = engine.ask(run.model, requests, 0, f"Trying {name}", run.generation.price)
        replies = [reply for _, reply in asked]
    # One item may be at fault, so these stop nothing.
    log = logging.getLogger("folkways")
    if replies and replies[0].finish is Finish.ERROR:
        log.warning("The first request to %s failed: %s", name, replies[0].reason)
    elif replies and is_still_thinking(replies[0]):
        log.warning("The first reply of %s ran out of tokens. See max_tokens and thinking.", name)


def try_judge(run: PreparedRun, judge: ModelJudge, budget: Budget) -> bool:
    """Try a run's judge or reader if the run has replies to pay for, and return whether it has.

    Raises `JudgeError` if it could give no verdicts.
    """
    config = run.evaluation.config
    if config.cost.dry_run:
        return False
    with (
        holding_output(run.evaluation),
        engine_of(run.evaluation, budget) as engine,
        closing(ReplyCache(None)) as empty,
    ):
        # Requests that wait for transcripts are not known yet.
        if not (run.transcriber or _first_call(run, engine)):
            return False
        judge.try_out(replace(engine, cache=empty))  # a cached reply says nothing of today's key
    return True


def _first_call(run: PreparedRun, engine: Engine) -> list[tuple[int, Request]]:
    """Find the first request that is not cached, and those that would be sent with it."""
    workload = first_sample(run.evaluation)
    generation = run.generation
    keys = workload.keys(generation.samples)
    requests = workload.requests(keys, generation.decoding, generation.system)
    for number, request in requests:
        if engine.forecast(run.model, [request], None).to_ask:
            group = run.model.group_of(request)
            following = islice(requests, 0 if group is None else _MOST_IN_A_CALL - 1)
            along = [one for one in following if run.model.group_of(one[1]) == group]
            return [(number, request), *along]
    return []
