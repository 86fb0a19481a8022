"""Make thumbnails in another process while a server is being asked.

Threads would take turns with those that send the requests, and slow them.
"""

import base64
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from PIL import Image

from folkways.core.errors import MediaError
from folkways.core.request import Media
from folkways.data.media import FileMedia
from folkways.data.pictures import small_webp, thumbnail

_FEWEST = 100
"""Fewer thumbnails take less time than starting a process."""


class EarlyThumbnails:
    """Whatever it has not made when it is closed is made afterwards, in the usual way."""

    def __init__(self) -> None:
        self._work: tuple[subprocess.Popen[bytes], IO[bytes]] | None = None
        self._made: dict[tuple[object, ...], str] = {}

    def start(self, paths: Sequence[Path], side: int) -> None:
        if len(paths) < _FEWEST:
            return
        # With -P, no file in the user's folder is taken for a module.
        command = [sys.executable, "-P", "-m", __name__, str(side)]
        with suppress(OSError), tempfile.TemporaryFile() as wanted:
            wanted.write(json.dumps([str(path) for path in paths]).encode())
            wanted.seek(0)
            made = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
            process = subprocess.Popen(
                command, stdin=wanted, stdout=made, stderr=subprocess.DEVNULL
            )
            self._work = process, made

    def close(self) -> None:
        """Stop the process, and keep what it has made."""
        if self._work is None:
            return
        process, made = self._work
        process.kill()
        process.wait()
        with made:
            made.seek(0)
            for line in made:
                with suppress(ValueError):  # the last line may be cut
                    *key, image = json.loads(line)
                    self._made[tuple(key)] = image

    def get(self, media: Media, side: int) -> str | None:
        """Return what was made of a file as it is now, or None."""
        if self._made and isinstance(media, FileMedia):
            with suppress(MediaError):
                return self._made.get((str(media.path), *media.state(), side))
        return None


def encoded(image: Image.Image) -> str:
    return base64.b64encode(small_webp(image)).decode()


def _make_all(side: int) -> None:
    for path in json.load(sys.stdin):
        media = FileMedia(path, Path(path))
        with suppress(MediaError):
            made = [path, *media.state(), side, encoded(thumbnail(media, side))]
            print(json.dumps(made), flush=True)


if __name__ == "__main__":
    _make_all(int(sys.argv[1]))
