"""The groups of options that several commands share."""

from typing import ClassVar, Literal

from folkways.config.base import Config, Role, group, option
from folkways.config.limits import (
    MAX_AMOUNT,
    MAX_BATCH_SIZE,
    MAX_COUNT,
    MAX_SIDE,
    MAX_TEMPERATURE,
    MAX_TIMEOUT_SECONDS,
    MAX_TOKENS,
    SMALLEST_DIFFERENCE,
    THINKING_TOKENS,
)
from folkways.config.types import (
    Duration,
    JsonObject,
    Location,
    Locations,
    Name,
    Names,
    Pairs,
    Prices,
    Thinking,
)
from folkways.core.errors import InputError

DEMO_MODEL = "hf/HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
TRANSCRIBER = "openai/whisper-base"
MATCH = "match"
SUBSTRING = "substring"
_VERDICT_TOKENS = 512

RESULTS = Role.RESULTS
EXECUTION = Role.EXECUTION


class TableConfig(Config):
    """How to read a table as its owner saved it."""

    panel: ClassVar[str] = "Data"

    column: Pairs = option([], "OURS=THEIRS", "Your name for a column. Repeatable.", EXECUTION)
    label: Pairs = option(
        [], "OURS=THEIRS", "Your word for a label or a country. Repeatable.", EXECUTION
    )
    sheet: str | None = option(None, "NAME", "The sheet to read, in a workbook.", EXECUTION)
    encoding: str | None = option(
        None,
        "NAME",
        "The encoding of a text table or of subtitles. Default: it is detected.",
        EXECUTION,
    )


class SampleConfig(Config):
    """Which part of the data is used."""

    panel: ClassVar[str] = "Data"

    limit: int | None = option(
        None,
        "N",
        "Use a random sample of N. Items that belong together, such as a pair, count as one.",
        RESULTS,
        ge=1,
        le=MAX_COUNT,
    )
    seed: int = option(
        0, "N", "The seed of every random choice, such as a sample.", RESULTS, ge=0, le=2**31 - 1
    )


class DataConfig(Config):
    """Where a task's items and their pictures or clips are."""

    panel: ClassVar[str] = "Data"

    data: Name = option(
        "",
        "DATA",
        "A table, a folder that holds one, hf:ORG/NAME on the hub, a paper's data by its name "
        "(such as culturalvqa or cvqa), or starter for a small built-in set.",
    )
    country: str | None = option(
        None,
        "NAME",
        "The country of the items, if the table names none. If it names some, only this one's "
        "items are used.",
        EXECUTION,
    )
    index_from: int | None = option(
        None,
        "0|1",
        "For choice: whether the numbers in the column answer count the options from 0 or from 1. "
        "Default: as the numbers show.",
        EXECUTION,
        ge=0,
        le=1,
    )
    language: str | None = option(
        None,
        "TAG",
        "The language of the items that name none, such as pt-BR or Mandarin. Default: replies are "
        "read in English and in the languages of each item's country.",
        RESULTS,
    )
    split: str | None = option(
        None,
        "NAME",
        "The split to read, in a folder or on the hub. Default: the one for evaluation, or train "
        "when training.",
        EXECUTION,
    )
    sample: SampleConfig = group(SampleConfig)
    limit_seed: int | None = option(
        None,
        "N",
        "The seed of the --limit sample alone, so that runs with other seeds share their items. "
        "Default: --seed.",
        RESULTS,
        ge=0,
        le=2**31 - 1,
    )
    table: TableConfig = group(TableConfig)
    media_root: Location | None = option(
        None, "DIR", "The folder that media paths start from. Default: the table's.", EXECUTION
    )
    skip_missing: bool = option(
        False, "", "Leave out the items whose media is absent or unreadable.", RESULTS
    )
    allow_urls: bool = option(False, "", "Fetch media that the table gives as URLs.", EXECUTION)


class TaskConfig(Config):
    """Which task is asked, and which parts of it."""

    panel: ClassVar[str] = "What is asked"

    task: str = option("", "TASK", "vqa, choice, norms, video, values, or the task of a plugin.")
    condition: Names = option(
        [],
        "NAME",
        "What the model is shown, such as image or blind. Repeatable, or all. "
        "Default: the task's first.",
    )
    probe: Names = option(
        [], "NAME", "Which of the task's questions to ask about an item. Repeatable. Default: all."
    )
    protocol: Literal["published"] | None = option(
        None, "published", "Use the paper's settings, where they are known.", RESULTS
    )
    prompts: Location | None = option(
        None, "FILE", "Your own wording, in the form that `folkways prompts` writes."
    )
    option_labels: Literal["letters", "numbers"] | None = option(
        None, "letters|numbers", "For choice: how the options are shown. Default: letters.", RESULTS
    )
    rotate_options: bool = option(
        False,
        "",
        "For choice: ask each question with every option in every place, against a preference "
        "for one place.",
        RESULTS,
    )


class GenerationConfig(Config):
    """How the tested model is asked. What is left open comes from the task."""

    panel: ClassVar[str] = "What is asked"

    system: Location | None = option(None, "FILE", "A system prompt for the tested model.")
    samples: int | None = option(
        None, "N", "How many replies to ask for each question.", RESULTS, ge=1, le=1000
    )
    wordings: int | None = option(
        None,
        "N",
        "In how many wordings to ask each question. The built-in tasks have five. Default: 1.",
        RESULTS,
        ge=1,
        le=1000,
    )
    temperature: float | None = option(
        None,
        "T",
        "The sampling temperature, where 0 is greedy. Default: the task's.",
        RESULTS,
        ge=0,
        le=MAX_TEMPERATURE,
    )
    max_tokens: int | None = option(
        None,
        "N",
        "The longest reply, in tokens. Default: the task's, with room for --thinking.",
        RESULTS,
        ge=1,
        le=MAX_TOKENS,
    )
    thinking: Thinking | None = option(
        None,
        "off|low|medium|high",
        "How much a reasoning model thinks before it answers. Default: the model's own.",
        RESULTS,
    )
    max_side: int | None = option(
        None,
        "PIXELS",
        "Shrink larger pictures. It changes what the model sees.",
        RESULTS,
        ge=16,
        le=MAX_SIDE,
    )
    frames: int | None = option(
        None, "N", "How many frames of a clip to show, up to 1,024.", RESULTS, ge=1, le=1024
    )
    answer_mode: Literal["generate", "likelihood", "prefill"] = option(
        "generate",
        "generate|likelihood|prefill",
        "Generate a reply, take the label that a local model finds likeliest, or give a local "
        "model the start of its reply.",
        RESULTS,
    )
    ask_again: int | None = option(
        None,
        "N",
        "After a reply that cannot be read, ask up to N more times, each 0.2 warmer.",
        RESULTS,
        ge=0,
        le=10,
    )
    transcribe: bool = option(False, "", "Fill in missing transcripts with Whisper.")
    transcriber: str = option(TRANSCRIBER, "NAME", "The Whisper model for --transcribe.")


class JudgeConfig(Config):
    """Who decides whether an answer is right."""

    panel: ClassVar[str] = "Judging"

    judge: str = option(
        MATCH, "SPEC", "Who grades the answers: match, substring, nli, or any model."
    )
    scale: Literal["binary", "three"] | None = option(
        None, "binary|three", "With three, a model judge gives half a point when in doubt.", RESULTS
    )
    judge_base_url: str | None = option(None, "URL", "The address of the judge's server.")
    judge_header: Pairs = option(
        [], "NAME=VARIABLE", "A header for the judge's server alone. Repeatable."
    )
    judge_extra_body: JsonObject = option(
        {}, "JSON", "Further fields to send with each of the judge's requests."
    )
    judge_thinking: Thinking | None = option(
        None, "off|low|medium|high", "How much the judge thinks. Default: the model's own."
    )
    judge_max_tokens: int = option(
        _VERDICT_TOKENS,
        "N",
        "The longest verdict, in tokens. --judge-thinking adds room to the default.",
        EXECUTION,
        ge=1,
        le=MAX_TOKENS,
    )
    judge_price: Prices = option(
        None, "IN,OUT", "The judge's price, if it differs from --price.", EXECUTION
    )
    reader: str | None = option(
        None,
        "SPEC",
        "A model that reads what the rules could not: a label, an option or a refusal. It takes "
        "the judge's server options.",
    )
    human_labels: Location | None = option(
        None, "FILE", "People's verdicts on a random sample, to correct the judge.", EXECUTION
    )

    @property
    def verdict_tokens(self) -> int:
        """The judge's token limit: the one given, or the default with room for thinking."""
        if self.judge_max_tokens != _VERDICT_TOKENS:
            return self.judge_max_tokens
        return _VERDICT_TOKENS + THINKING_TOKENS[self.judge_thinking or "off"]

    @property
    def is_nli(self) -> bool:
        return self.judge.partition("/")[0] == "nli"

    @property
    def models(self) -> list[str]:
        """The specs of the language models that grade or read."""
        judges = [self.judge] if self.is_model else []
        return [*judges, self.reader] if self.reader else judges

    @property
    def is_model(self) -> bool:
        """Whether the judge is a language model, which follows a rubric."""
        return self.judge.partition("/")[0] not in (MATCH, SUBSTRING, "nli")


class VocabularyConfig(Config):
    """How the values that a model names are described."""

    panel: ClassVar[str] = "Judging"

    lexicon: Locations = option(
        [], "FILE", "For values: an edited vocabulary.csv, a LIWC .dic or SADCAT's CSV. Repeatable."
    )
    embedder: str | None = option(
        None, "NAME", "For values: the sentence model that describes unlisted words, or none."
    )


class ServerConfig(Config):
    """How to reach a model on a server."""

    panel: ClassVar[str] = "Servers"

    base_url: str | None = option(None, "URL", "The server's address.")
    header: Pairs = option(
        [], "NAME=VARIABLE", "A header whose value is in an environment variable. Repeatable."
    )
    extra_body: JsonObject = option({}, "JSON", "Further fields to send with each request.")
    api_version: str | None = option(None, "VERSION", "The API version, for Azure and gateways.")
    concurrency: int | None = option(
        None, "N", "How many requests to send at once.", EXECUTION, ge=1, le=1000
    )
    timeout: float | None = option(
        None,
        "SECONDS",
        "How long a server may stay silent.",
        EXECUTION,
        gt=0,
        le=MAX_TIMEOUT_SECONDS,
    )


class DeviceConfig(Config):
    """Where and how a local model is loaded."""

    panel: ClassVar[str] = "Local models"

    device: str | None = option(
        None, "NAME", "cpu, cuda, cuda:1 or mps. Default: the best at hand.", EXECUTION
    )
    dtype: str | None = option(
        None, "NAME", "float32, bfloat16 or float16. Default: the fastest on the device."
    )
    trust_remote_code: bool = option(
        False, "", "Let a model run the code that it ships.", EXECUTION
    )


class BackendConfig(Config):
    """How the models of a command are run, on servers or in this process."""

    panel: ClassVar[str] = "Local models"

    server: ServerConfig = group(ServerConfig)
    hardware: DeviceConfig = group(DeviceConfig)
    batch_size: int | None = option(
        None,
        "N",
        "How many requests a local model takes in one pass.",
        EXECUTION,
        ge=1,
        le=MAX_BATCH_SIZE,
    )
    no_prefix_sharing: bool = option(False, "", "Encode a picture again for each reply.")
    engine: Literal["local", "ray"] = option(
        "local", "local|ray", "With ray, a local model is spread over a Ray cluster."
    )
    ray_address: str | None = option(None, "ADDRESS", "The cluster. Default: start one here.")
    workers: int | None = option(
        None, "N", "How many copies of the model Ray runs.", ge=1, le=10_000
    )


class CostConfig(Config):
    """What may be spent, and whether cached replies are used."""

    panel: ClassVar[str] = "Cost and cache"

    dry_run: bool = option(False, "", "Count the requests and estimate the cost. Ask nothing.")
    detect: float | None = option(
        None,
        "SIZE",
        "On a dry run: say whether the data can show a difference of this size, such as 0.05.",
        ge=SMALLEST_DIFFERENCE,
        le=100,
    )
    price: Prices = option(
        None, "IN,OUT", "Your price for a million input and output tokens.", EXECUTION
    )
    max_cost: float | None = option(
        None,
        "AMOUNT",
        "Stop, as incomplete, before this cost is passed.",
        EXECUTION,
        ge=0,
        le=MAX_AMOUNT,
    )
    no_cache: bool = option(False, "", "Neither read nor fill the reply cache.", EXECUTION)
    max_age: Duration = option(
        None, "AGE", "Ask again where a cached reply or verdict is older, as in 7d or 12h."
    )
    refresh: bool = option(False, "", "Ask everything again, and refill the cache.", EXECUTION)
    batch_api: bool = option(
        False,
        "",
        "Ask through the batch service of OpenAI, Azure or Anthropic: half of --price, and up to "
        "a day's wait.",
        EXECUTION,
    )

    @property
    def max_age_seconds(self) -> float | None:
        if self.refresh:
            return 0.0
        return None if self.max_age is None else self.max_age.total_seconds()

    def require_price(self, other: tuple[float, float] | None = None) -> None:
        """Raise if there is a limit, and neither this price nor another to count it in."""
        if self.max_cost is not None and not (self.price or other):
            raise InputError("--max-cost needs --price IN,OUT, your price for a million tokens.")


class GateConfig(Config):
    """The thresholds that a run must clear."""

    panel: ClassVar[str] = "Release gates"

    fail_under: Names = option(
        [], "METRIC=VALUE", "Exit 4 if the interval reaches below this. Repeatable.", EXECUTION
    )
    fail_over: Names = option(
        [], "METRIC=VALUE", "Exit 4 if the interval reaches above this. Repeatable.", EXECUTION
    )
    gate_on: Literal["interval", "value"] = option(
        "interval",
        "interval|value",
        "Test the end of the interval, or the value itself.",
        EXECUTION,
    )
    require_country: Names = option(
        [], "NAME", "Exit 4 if this country or context has no score. Repeatable.", EXECUTION
    )
    stop_early: bool = option(
        False, "", "Ask a growing random sample, and end once the gates are decided.", EXECUTION
    )
