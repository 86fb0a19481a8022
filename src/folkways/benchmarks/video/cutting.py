"""Cut long videos into clips of equal length, each with its subtitles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from folkways.building.context import BuildContext
from folkways.core.errors import InputError, MediaError
from folkways.core.hashing import digest
from folkways.data.clips import cut_clip
from folkways.data.media import CLIP_SUFFIXES, FileMedia, files_in
from folkways.data.subtitles import Cue, cues_beside, spoken_text
from folkways.data.video import measure
from folkways.engine.progress import Progress

CLIP_SECONDS = 15
_MIN_SECONDS = 3


@dataclass(frozen=True)
class Segment:
    """The part of a video that becomes one clip. Times are in seconds."""

    video: FileMedia
    start: int
    end: float
    cues: Sequence[Cue]
    """Those of the whole video."""

    @property
    def name(self) -> str:
        minutes, seconds = divmod(self.start, 60)
        return f"{self.video.name} {minutes}:{seconds:02}"

    @property
    def show(self) -> str:
        """Videos in one subfolder are episodes of one show. Any other is a show of its own."""
        return self.video.name.rpartition("/")[0] or Path(self.video.name).stem

    def subtitles(self) -> str | None:
        """Read what is said in it, which may be nothing. None if the video has no subtitles."""
        return spoken_text(self.cues, (self.start, self.end)) if self.cues else None


class CutClip(NamedTuple):
    segment: Segment
    file: FileMedia


def cut_clips(videos: Sequence[FileMedia], build: BuildContext) -> Iterator[CutClip]:
    """Cut the videos into the data set's folder. A clip that is there is not cut again."""
    segments = build.sample(
        list(_segments(videos, build)), lambda one: f"{one.video.name} {one.start}"
    )
    progress = Progress("Cutting", len(segments))
    try:
        for segment in segments:
            key = digest(segment.video.digest(), segment.start)
            file = build.folder.file(key, ".mp4")
            if file.path.exists() and not build.folder.is_replaced(file.name):
                progress.cached += 1
            else:
                try:
                    content = cut_clip(segment.video, segment.start, segment.end)
                except MediaError as error:
                    build.drop(segment.name, "unreadable", str(error))
                    continue
                file = build.folder.add(content, ".mp4", key)
                progress.asked += 1
            progress.show()
            yield CutClip(segment, file)
    finally:
        progress.close()


def _segments(videos: Sequence[FileMedia], build: BuildContext) -> Iterator[Segment]:
    for video in videos:
        try:
            duration, _ = measure(video)
        except MediaError as error:
            build.drop(video.name, "unreadable", str(error))
            continue
        cues = cues_beside(video.path, build.encoding)
        for start in range(0, int(duration) + 1, CLIP_SECONDS):
            remaining = duration - start
            if start == 0 or remaining >= _MIN_SECONDS:
                yield Segment(video, start, min(start + CLIP_SECONDS, duration), cues)
            elif remaining >= 1:  # less than a second is not worth a line on the card
                build.drop(f"the end of {video.name}", "too short")


def find_videos(build: BuildContext) -> list[FileMedia]:
    source = build.source
    if source.is_file():
        return [FileMedia(source.name, source)]
    videos = files_in(source, CLIP_SUFFIXES, but=build.folder.path)
    if not videos:
        raise InputError(f"{source} is not a video, or a folder that holds any.")
    return videos
