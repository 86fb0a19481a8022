"""Take frames and sound from a clip, holding only what is kept."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from folkways.core.errors import MediaError
from folkways.core.request import Clip, Media
from folkways.core.wording import shorten
from folkways.data.limits import MAX_PIXELS

SAMPLE_RATE = 16_000
# Not every format that FFmpeg knows: a playlist would make it open other files and addresses.
_CONTAINERS = "mov,matroska,avi,mpeg,mpegts,mpegvideo,flv,ogg,asf,gif,mxf"
_decoding = threading.Lock()


@dataclass(frozen=True)
class Frames:
    """The frames sampled from a clip."""

    images: list[Image.Image]
    times: list[float]
    """Seconds from the clip's start."""
    duration: float


class Length(NamedTuple):
    """How long a video is."""

    seconds: float
    frames: int


class TimedFrame(NamedTuple):
    """A decoded frame, and the seconds between which it is on screen."""

    frame: Any
    start: float
    end: float


def take_frames(clip: Clip) -> Frames:
    """Sample upright frames with square pixels, from the middles of equal spans of time.

    No frame is taken twice, so a short clip gives fewer.
    """
    with _decoding:  # the requests about a clip come together, and share one decoding
        return _take_frames(clip)


@lru_cache(maxsize=2)
def _take_frames(clip: Clip) -> Frames:
    length = measure(clip.media)
    is_short = length.frames <= clip.frames
    targets = [(at + 0.5) * length.seconds / clip.frames for at in range(clip.frames)]
    images: list[Image.Image] = []
    times: list[float] = []
    with opened(clip.media) as container:
        stream = video_stream(container, clip.media)
        for frame, start, end in timed_frames(container, stream):
            is_target = bool(targets) and targets[0] < end
            if is_target or (is_short and len(images) < clip.frames):
                images.append(as_displayed(frame, stream, clip.max_side))
                times.append(start)
            if is_target:
                targets = [target for target in targets if target >= end]
    if not images:
        raise MediaError(f"{clip.media.name} has no frames")
    return Frames(images, times, length.seconds)


def take_sound(media: Media) -> NDArray[np.float32]:
    """Decode a clip's sound as mono at `SAMPLE_RATE`. It is empty where the clip has none."""
    import av

    pieces: list[Any] = [np.zeros(0, np.float32)]
    with opened(media) as container:
        if container.streams.audio:
            resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
            for frame in container.decode(audio=0):
                pieces += [piece.to_ndarray().ravel() for piece in resampler.resample(frame)]
            pieces += [piece.to_ndarray().ravel() for piece in resampler.resample(None)]
    return np.concatenate(pieces)


@contextmanager
def opened(media: Media) -> Iterator[Any]:
    """Open a clip with PyAV. Any failure while it is open becomes a `MediaError`."""
    import av  # it is slow to load, and a run on pictures needs none of it

    try:
        options = {"format_whitelist": _CONTAINERS}
        with (
            media.open() as file,
            # A title may be in any encoding, and nothing here reads it.
            av.open(file, "r", container_options=options, metadata_errors="replace") as container,
        ):
            yield container
    except (av.FFmpegError, OSError, ValueError) as error:
        reason = shorten(getattr(error, "strerror", None) or str(error), 100)
        raise MediaError(f"{media.name} is not a readable video ({reason})") from None


def video_stream(container: Any, media: Media) -> Any:
    """Find a clip's main video stream, which need not be its first stream."""
    stream = container.streams.best("video")
    if stream is None or stream.codec_context is None:
        raise MediaError(f"{media.name} holds no video")
    if stream.width * stream.height >= MAX_PIXELS:
        raise MediaError(f"{media.name} reaches the limit of {MAX_PIXELS // 10**6} megapixels")
    return stream


def measure(media: Media) -> Length:
    """Measure a video from its packets, since headers can lie, as in a cut file."""
    import av

    with opened(media) as container:
        stream = video_stream(container, media)
        frame_seconds = _frame_seconds(stream)
        video_start = float("inf")
        video_end = float("-inf")
        file_end = 0.0
        whole_frames = 0
        shown_frames = 0
        for packet in container.demux():
            is_video = packet.stream is stream and packet.size > 0
            if is_video and not packet.is_corrupt:
                whole_frames += 1
            if is_video and not packet.is_discard:
                shown_frames += 1
            if packet.pts is None or packet.is_discard:
                continue
            start = float(packet.pts * packet.time_base)
            duration = float((packet.duration or 0) * packet.time_base)
            end = start + (duration or frame_seconds)
            file_end = max(file_end, end)
            if is_video:
                video_start = min(video_start, start)
                video_end = max(video_end, end)
        declared = (container.duration or 0) / av.time_base
        tolerance = min(1.0, max(0.25, declared / 10))
        is_short_of_frames = "mp4" in container.format.name and whole_frames < stream.frames
        if is_short_of_frames or file_end < declared - tolerance:
            raise MediaError(f"{media.name} is cut off before its end at {declared:.1f} s")
    if video_end > video_start:
        return Length(video_end - video_start, shown_frames)
    return Length(shown_frames * frame_seconds, shown_frames)  # its packets have no times


def timed_frames(
    container: Any, stream: Any, origin: float | None = None, start: float = 0
) -> Iterator[TimedFrame]:
    """Decode the frames from a little before `start`. Times count from `origin`, or the first."""
    if start > 1:
        container.seek(int(((origin or 0) + start - 1) / stream.time_base), stream=stream)
    previous = None
    previous_time = 0.0
    for frame in container.decode(stream):
        if origin is None:
            origin = frame.time or 0.0
        time = -1.0 if frame.time is None else frame.time - origin
        if previous is not None:
            if time <= previous_time:  # a time that is missing or out of order
                time = previous_time + _frame_seconds(stream)
            yield TimedFrame(previous, previous_time, time)
        previous = frame
        previous_time = max(time, 0.0)
    if previous is not None:
        yield TimedFrame(previous, previous_time, float("inf"))


def _frame_seconds(stream: Any) -> float:
    return 1 / float(stream.guessed_rate or 25)


def as_displayed(frame: Any, stream: Any, max_side: int | None) -> Image.Image:
    """Convert a frame to what a player shows, upright and with square pixels."""
    width = frame.width * float(stream.sample_aspect_ratio or 1)
    height = frame.height
    shrink = min(1.0, (max_side or MAX_PIXELS) / max(width, height))
    size = (max(1, round(width * shrink)), max(1, round(height * shrink)))
    image: Image.Image = frame.to_image().resize(size, Image.Resampling.LANCZOS)
    return image.rotate(frame.rotation, expand=True)
