"""The config of each command that measures models, judges, raters or data."""

from pathlib import Path
from typing import Literal

from folkways.config.base import Config, group, option
from folkways.config.groups import (
    DEMO_MODEL,
    EXECUTION,
    MATCH,
    BackendConfig,
    CostConfig,
    DataConfig,
    GateConfig,
    GenerationConfig,
    JudgeConfig,
    SampleConfig,
    TableConfig,
    TaskConfig,
    VocabularyConfig,
)
from folkways.config.limits import SMALLEST_DIFFERENCE
from folkways.config.types import (
    Location,
    Locations,
    Name,
    Names,
    OptionalLocation,
    OptionalName,
    Pairs,
    PlanSource,
)

_MODEL = (
    "PROVIDER/NAME. The providers are hf, openai, azure, vllm, sglang, llamacpp, ollama, anthropic "
    "and google."
)
_BY = (
    "Also give the figures for each value of this column, or of two that are crossed, as in "
    "country*facet. Repeatable."
)
_NO_MEDIA = "Leave the pictures out of the report."
_SUMMARY = "Also write the decision in a few lines of Markdown, as for a pull request."


class OutputConfig(Config):
    """What a run writes."""

    out: Location = option(Path(), "DIR", "The run folder to write.")
    overwrite: bool = option(False, "", "Replace a different run, and edits to our files.")
    by: Names = option([], "COLUMN", _BY, EXECUTION)
    gap_by: Names = option(
        [], "COLUMN", "Also test for gaps between this column's values. Repeatable.", EXECUTION
    )
    reference_language: str | None = option(
        None,
        "TAG",
        "The language against which translations are measured. Default: English.",
        EXECUTION,
    )
    no_media: bool = option(False, "", _NO_MEDIA, EXECUTION)
    export: Location | None = option(
        None, "FILE", "Also write the replies, as a .csv table or a leaderboard's .json."
    )
    summary: Location | None = option(None, "FILE", _SUMMARY)


class EvaluationConfig(Config):
    """What `run` and `score` share: all but where the replies come from."""

    asking: TaskConfig = group(TaskConfig)
    dataset: DataConfig = group(DataConfig)
    output: OutputConfig = group(OutputConfig)
    judging: JudgeConfig = group(JudgeConfig)
    vocabulary: VocabularyConfig = group(VocabularyConfig)
    backend: BackendConfig = group(BackendConfig)
    cost: CostConfig = group(CostConfig)
    gates: GateConfig = group(GateConfig)


class RunConfig(EvaluationConfig):
    model: str = option("", "SPEC", f"The model to test, as {_MODEL}")
    deployment: OptionalName = option(
        None,
        "TAG",
        "Your name for this release of the model. Releases share no cached replies.",
    )
    generation: GenerationConfig = group(GenerationConfig)


class ScoreConfig(EvaluationConfig):
    replies: Location = option(
        Path(),
        "FILE",
        "A table with the columns id and reply, an Inspect AI log, an lmms-eval samples file or a "
        "VLMEvalKit sheet.",
    )
    replies_column: Pairs = option(
        [], "OURS=THEIRS", "Your name for a column of the replies alone. Repeatable.", EXECUTION
    )
    model: str | None = option(None, "NAME", "What to call the model that gave the replies.")


class AuditConfig(Config):
    plan: PlanSource | None = option(None, "PLAN", "A TOML file of models, tasks and gates.")
    out: OptionalLocation = option(None, "DIR", "The folder for the runs and their report.")
    example: bool = option(False, "", "Print a plan that works, and run nothing.")
    overwrite: bool = option(False, "", "Replace different runs, and edits to our files.")
    no_media: bool = option(False, "", _NO_MEDIA)
    summary: Location | None = option(None, "FILE", _SUMMARY)
    stop_early: bool = option(False, "", "End each gated run once its gates are decided.")
    cost: CostConfig = group(CostConfig)


class DemoConfig(Config):
    out: Location = option(Path("runs/demo"), "DIR", "The folder for the runs and their report.")
    model: str = option(DEMO_MODEL, "SPEC", f"The model to test, as {_MODEL}")
    judge: str = option(
        MATCH, "SPEC", "Who grades the answers: match, substring, nli, or any model."
    )
    overwrite: bool = option(False, "", "Replace different runs, and edits to our files.")
    sample: SampleConfig = group(SampleConfig)
    backend: BackendConfig = group(BackendConfig)
    cost: CostConfig = group(CostConfig)


class CheckConfig(Config):
    asking: TaskConfig = group(TaskConfig)
    dataset: DataConfig = group(DataConfig)
    against: Name | None = option(
        None, "DATA", "Also find the norms and pictures that it shares with this data set."
    )
    embedder: str | None = option(
        None, "NAME", "The sentence model that compares norms for --against, or none."
    )


class CompareConfig(Config):
    runs: Locations = option([], "RUN...", "Run folders. The others are compared with the first.")
    out: OptionalLocation = option(None, "DIR", "Also write the comparison and its page here.")
    overwrite: bool = option(False, "", "Write to --out even if it holds other files.")
    by: Names = option([], "COLUMN", _BY)
    no_worse: Names = option(
        [],
        "METRIC=MARGIN",
        "Exit 4 unless a run is shown to be worse than the first by less than this. Write "
        "worst:METRIC for every country, or COUNTRY:METRIC for one. Repeatable.",
    )
    detect: float | None = option(
        None,
        "SIZE",
        "Say how much data it takes to find a difference of this size, such as 0.05.",
        ge=SMALLEST_DIFFERENCE,
        le=100,
    )
    summary: Location | None = option(None, "FILE", _SUMMARY)
    no_media: bool = option(False, "", _NO_MEDIA)


class ReportConfig(Config):
    runs: Locations = option([], "RUN...", "Run folders, or the folder of one built data set.")
    out: Location = option(Path(), "FILE", "The page to write. Its name ends in .html.")
    tables: Location | None = option(None, "DIR", "Also write the tables and charts as files.")
    no_media: bool = option(False, "", _NO_MEDIA)
    overwrite: bool = option(False, "", "Replace a page or a table of ours that was edited.")


class JudgeAgreementConfig(Config):
    labels: Name = option(
        "", "LABELS", "A table with the columns question, answers, reply and correct."
    )
    prompts: Location | None = option(
        None, "FILE", "Your own wording, in the form that `folkways prompts vqa` writes."
    )
    language: str | None = option(None, "TAG", "The language of the replies that name none.")
    judging: JudgeConfig = group(JudgeConfig)
    sample: SampleConfig = group(SampleConfig)
    table: TableConfig = group(TableConfig)
    backend: BackendConfig = group(BackendConfig)
    cost: CostConfig = group(CostConfig)


class RaterAgreementConfig(Config):
    ratings: Name = option("", "RATINGS", "A table with the columns item, rater and label.")
    by: Names = option([], "COLUMN", "Also give the figures for each value of this column.")
    table: TableConfig = group(TableConfig)


class PromptsConfig(Config):
    task: str = option("", "TASK", "A task, or build for the wording that drafts data sets.")
    out: Location = option(Path(), "FILE", "The TOML file to write.")
    overwrite: bool = option(False, "", "Replace a prompts file that was edited.")


class CacheConfig(Config):
    action: Literal["info", "clear"] = option(
        "info", "info|clear", "Show what the cache holds, or remove replies from it."
    )
    model: str | None = option(None, "SPEC", "Only this model's replies.")
    deployment: Name | None = option(None, "TAG", "Only the replies of this --deployment.")
    base_url: str | None = option(None, "URL", "Only the replies of the server at this address.")
