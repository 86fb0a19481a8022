"""Long videos as clips, each with its transcript and a teacher model's draft."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from folkways.benchmarks.video.answers import SPELLINGS
from folkways.benchmarks.video.cutting import CLIP_SECONDS, cut_clips, find_videos
from folkways.benchmarks.video.task import FRAMES, LANGUAGES
from folkways.building.context import BuildContext, Draft
from folkways.building.countries import select_countries
from folkways.building.own_columns import with_own_columns
from folkways.building.photos import metadata_of, metadata_tables
from folkways.building.recipe import TABLE_OPTIONS, WRITER_OPTIONS, Recipe
from folkways.config.making import RecipeConfig
from folkways.core.paths import expand_home
from folkways.core.request import Clip, Decoding, Part, Request, Sound
from folkways.data.media import FileMedia
from folkways.judges.rubrics import quoted
from folkways.storage.data_folder import Row
from folkways.text.fold import says_something
from folkways.text.tags import language_name

_TRANSCRIPT_TOKENS = 448  # the most that Whisper writes at once
_NO_NORM = ("no norm", "none", "无规范")
# What a dry run takes the replies to be like.
_USUAL_TRANSCRIPT = "word " * 35
_USUAL_DRAFT = {"start": 0, "end": 1, "category": "greeting", "label": "adherence"} | dict.fromkeys(
    ("context", "actor", "norm", "verbal_evidence", "nonverbal_evidence"), "word " * 15
)


class Moment(Draft):
    """What the writer drafts for a clip: when someone keeps or breaks a norm, and how."""

    start: float = Field(ge=0, le=CLIP_SECONDS)
    end: float = Field(ge=0)
    context: str
    category: str = Field(min_length=2)
    actor: str
    norm: str = Field(min_length=4)
    label: str
    verbal_evidence: str | None
    nonverbal_evidence: str | None


def build_video(build: BuildContext) -> list[Row]:
    """Cut the clips, transcribe those without subtitles, and have the writer find their norms."""
    videos = find_videos(build)
    metadata = metadata_of(videos, build.source, build)
    named = {name: cells.get("country") for name, cells in metadata.items()}
    if build.released and build.settings.country:  # version 0.1 gave it to every clip
        named = dict.fromkeys(named)
    countries = select_countries(named, build)
    for name, country in countries.items():
        build.targets.attribute(name, country)

    rows: dict[str, Row] = {}
    files: dict[str, FileMedia] = {}
    own: dict[str, dict[str, str]] = {}
    for segment, file in cut_clips([one for one in videos if one.name in countries], build):
        country = countries[segment.video.name]
        cells = own[segment.name] = metadata[segment.video.name]
        spoken = cells.get("language") and language_name(cells["language"])
        language = build.settings.language or spoken or LANGUAGES.get(country)
        build.targets.add(segment.name, country)
        files[segment.name] = file
        rows[segment.name] = {
            "id": segment.name,
            "file_name": file.name,
            "show": segment.show,
            "segment_start": segment.start,
            "segment_end": round(segment.end, 2),
            "transcript": segment.subtitles(),
            "country": country,
            "language": language,
        }

    requests = {
        name: Request((Sound(file), rows[name]["language"] or ""), Decoding(_TRANSCRIPT_TOKENS))
        for name, file in files.items()
        if rows[name]["transcript"] is None
    }
    for name, reply in build.ask(
        "transcriber", "Transcribing", requests, guess=lambda _: _USUAL_TRANSCRIPT
    ):
        rows[name]["transcript"] = reply.text
    rows = {name: row for name, row in rows.items() if row["transcript"] is not None}

    if build.settings.model:
        drafted = _with_drafts(rows, files, build)
    else:
        build.note("No model drafted the norms, so `run` needs raters to fill them in first.")
        drafted = [row | dict.fromkeys(("category", "norm", "label")) for row in rows.values()]
    return [with_own_columns(row, own[row["id"]], ("country", "language")) for row in drafted]


def _with_drafts(
    rows: Mapping[str, Row], files: Mapping[str, FileMedia], build: BuildContext
) -> list[Row]:
    """Add the writer's draft to each row, and drop the clips in which it sees no norm."""
    frames = build.settings.frames or FRAMES
    asked: dict[str, list[Part]] = {
        name: [Clip(files[name], frames, build.settings.max_side), _prompt(row, build)]
        for name, row in rows.items()
    }
    drafts = build.draft(asked, _read_draft, guess=lambda _: _USUAL_DRAFT)

    drafted = []
    for name, row in rows.items():
        if name not in drafts:
            continue
        draft = drafts[name]
        if draft is None:
            build.drop(name, "the teacher saw no norm")
            build.top_up.retake(name, most=1)  # to insist would get a norm that is not there
        else:
            drafted.append(row | draft)
    return drafted


def _prompt(row: Row, build: BuildContext) -> str:
    return build.prompts.fill(
        "clip",
        categories=build.prompts.fill("categories"),
        seconds=f"{row['segment_end'] - row['segment_start']:.0f}",
        country=row["country"],
        language=row["language"] or "English",
        transcript=quoted(row["transcript"]),
    )


def _read_draft(fields: dict[str, Any]) -> Row | None:
    """Check a draft, and turn it into cells of the table. None if it says that there is no norm."""
    if str(fields.get("category", "")).strip().lower() in _NO_NORM:
        return None
    times = {name: _seconds(fields.get(name)) for name in ("start", "end")}
    moment = Moment.model_validate(fields | times)
    if moment.label.lower() not in SPELLINGS or moment.end < moment.start:
        raise ValueError("the label or the times are wrong")
    return moment.model_dump() | {
        "end": min(moment.end, CLIP_SECONDS),
        "category": moment.category.lower(),
        "label": SPELLINGS[moment.label.lower()],
        "verbal_evidence": _as_list(moment.verbal_evidence),
        "nonverbal_evidence": _as_list(moment.nonverbal_evidence),
    }


def _seconds(time: object) -> float:
    """Read a time such as 7, "7 s" or "0:07"."""
    minutes, _, seconds = str(time).rstrip("s ").rpartition(":")
    return float(minutes or 0) * 60 + float(seconds)


def _as_list(evidence: str | None) -> list[str]:
    return [evidence] if evidence and says_something(evidence) else []


def _options(config: RecipeConfig) -> list[str]:
    options = ["country", "language", "limit", "transcriber", "encoding", *WRITER_OPTIONS]
    if metadata_tables(expand_home(config.source)):
        options += TABLE_OPTIONS
    if config.model:
        options += ["frames", "max_side", "prompts"]
    return options


RECIPE = Recipe(build_video, _options, (Path(__file__).parent / "recipe.toml").read_text("utf-8"))
