"""The pictures and clips of a data set or a study."""

import hashlib
import logging
from collections.abc import Collection
from pathlib import Path

from folkways.core.request import Picture
from folkways.core.wording import listing
from folkways.data.media import FileMedia
from folkways.data.pictures import encode
from folkways.storage.guard import Guard

MEDIA = "media"
_NAME_LENGTH = 24


class MediaFolder:
    """Keeps pictures and clips in media/, named by hashes so that a name gives nothing away."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    @property
    def path(self) -> Path:
        return self._guard.folder

    def add_picture(self, picture: Picture) -> FileMedia:
        """Store a picture upright, and with no location or other metadata."""
        media_type, content = encode(picture)
        return self.add(content, ".png" if media_type == "image/png" else ".jpg")

    def add(self, content: bytes, suffix: str, key: str | None = None) -> FileMedia:
        """Store a file unless it is there. Its name comes from `key`, or else from its content."""
        file = self.file(key or hashlib.sha256(content).hexdigest(), suffix)
        if not file.path.exists():
            self._guard.write({file.name: lambda target: target.write(content)})
        return file

    def file(self, key: str, suffix: str) -> FileMedia:
        """Return the file that `key`, a hash, names. It need not exist yet."""
        name = f"{MEDIA}/{key[:_NAME_LENGTH]}{suffix}"
        return FileMedia(name, self.path / name)

    def keep_only(self, names: Collection[str]) -> None:
        """Delete every other picture and clip that we wrote, unless it was changed since."""
        others = [n for n in self._guard.listed if n.startswith(f"{MEDIA}/") and n not in names]
        if edited := self._guard.remove(others):
            logging.getLogger("folkways").warning(
                "No item uses %s any more. It was edited, so it is for you to delete.",
                listing(str(self.path / name) for name in edited),
            )
        self._guard.tidy()
