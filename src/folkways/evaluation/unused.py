"""Find the options that can have no effect on a run, so that they are neither used nor recorded."""

from folkways.config.base import Unused
from folkways.config.groups import SUBSTRING
from folkways.config.measuring import EvaluationConfig, RunConfig, ScoreConfig
from folkways.core.request import Decoding
from folkways.data.harnesses import inspect_ai, lmms_eval
from folkways.evaluation.workload import Workload
from folkways.loading.backends import is_local, is_served, provider_of, unused_by_backends
from folkways.loading.items import unused_by_source, unused_by_task
from folkways.loading.judges import unused_by_judge, wants_text_embedder
from folkways.models.batched.registry import has_batch_service


def unused_by_run(config: RunConfig, workload: Workload) -> Unused:
    unused = _unused_in_scoring(config, workload) | unused_by_source(workload.whole.source)
    conditions = workload.declared_conditions
    if not _shows_anything(workload):
        unused["frames"] = "no condition of this run shows the clip"
        if not is_local(config.model):  # a local model's cached replies are kept under it
            unused["max_side"] = "no condition of this run shows a picture"
    if max(probe.wordings for probe in workload.reported_probes) == 1:
        unused["wordings"] = "these probes have one wording"
    if not any(condition.transcript for condition in conditions):
        unused["transcribe"] = "no condition of this run shows the transcript"
    transcribes = config.generation.transcribe and "transcribe" not in unused
    if not transcribes:
        unused["transcriber"] = "nothing is transcribed"
    if config.generation.answer_mode == "likelihood":
        unused["ask_again"] = "the likeliest label can always be read"

    if is_local(config.model):
        names = ("header", "extra_body")
        unused |= dict.fromkeys(names, "it is for the tested model, which is on no server")
    config = config.without(unused)
    has_helper = transcribes or _has_local_helper(config, workload)
    chat_models = [config.model, *config.judging.models]
    unused |= unused_by_backends(config.backend, chat_models, has_helper)
    if config.cost.batch_api and all(has_batch_service(m) or is_local(m) for m in chat_models):
        unused["concurrency"] = "the requests go in batches"
    if is_local(config.model):
        unused.pop("base_url", None)  # that is a mistake, and has a message of its own
    return unused


def unused_by_score(config: ScoreConfig, workload: Workload) -> Unused:
    unused = _unused_in_scoring(config, workload)
    is_log = inspect_ai.is_log(config.replies) or lmms_eval.is_log(config.replies)
    unused |= unused_by_source(workload.whole.source, [] if is_log else [config.replies])
    config = config.without(unused)
    if not any(map(is_served, config.judging.models)):
        unused |= dict.fromkeys(("price", "max_cost"), "no model on a server is asked")
    if config.judging.judge_base_url and len(set(map(provider_of, config.judging.models))) == 1:
        unused["base_url"] = "--judge-base-url names the judge's server"
    has_helper = _has_local_helper(config, workload)
    return unused | unused_by_backends(config.backend, config.judging.models, has_helper)


def _unused_in_scoring(config: EvaluationConfig, workload: Workload) -> Unused:
    task = workload.task
    unused: Unused = {}
    if not (workload.is_judged or _describes_values(workload)):
        if any(probe.judge == "model" for probe in workload.reported_probes):
            unused["judge"] = f"only a language model can judge {task.name}"
        else:
            unused["judge"] = f"nothing in this run of {task.name} is graded by a judge"
    elif task.layout.answers_are_lists and config.judging.judge == SUBSTRING:
        unused["judge"] = "only a language model can sort values"
    unused |= unused_by_judge(config.judging.without(unused))
    if task.layout.stratify_by:
        unused["gap_by"] = f"{task.name} has no score that could lag"
    if not task.layout.has_options:
        names = ("option_labels", "rotate_options")
        unused |= dict.fromkeys(names, f"{task.name} shows no options under letters or numbers")
    if not workload.reference_language:
        unused["reference_language"] = "the column parallel ties no translations"
    unused |= unused_by_task(task)
    if not config.dataset.sample.limit:
        unused["limit_seed"] = "there is no --limit"
    if not task.defaults.has_scale:
        unused["scale"] = f"{task.name} has no choice of scales"
    if not set(task.defaults.published) & set(config.options()):
        unused["protocol"] = f"no published setting of {task.name} applies here"
    if not (config.gates.fail_under or config.gates.fail_over):
        unused["gate_on"] = "there is no --fail-under or --fail-over"
    if config.cost.dry_run:
        unused["summary"] = "a dry run decides nothing"
    else:
        unused["detect"] = "it is for --dry-run, and for compare"
    if config.cost.refresh:
        unused["max_age"] = "--refresh asks everything again"
    return unused


def _shows_anything(workload: Workload) -> bool:
    """A condition without the item's own media may still show a stand-in, such as a blank."""
    if any(condition.media for condition in workload.declared_conditions):
        return True
    keys = workload.keys(samples=1).unique(["condition", "probe"])
    return any(request.media for _, request in workload.requests(keys, Decoding(1), None))


def _describes_values(workload: Workload) -> bool:
    return any(probe.judge == "values" for probe in workload.reported_probes)


def _has_local_helper(config: EvaluationConfig, workload: Workload) -> bool:
    """Whether the entailment model or a sentence model runs."""
    if workload.task.layout.answers_are_lists:
        return wants_text_embedder(config.vocabulary.embedder)
    return config.judging.is_nli
