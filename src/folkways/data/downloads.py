"""Pictures and clips that a table gives by URL."""

import hashlib
import shutil
import tempfile
import threading
import weakref
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from folkways.core.errors import MediaError
from folkways.core.request import Picture
from folkways.data.limits import MAX_PICTURE_BYTES
from folkways.data.media import FileMedia
from folkways.data.pictures import decode

_TOO_LARGE = f"reaches the limit of {MAX_PICTURE_BYTES // 1_000_000} MB for a download"


class Downloads:
    """Where fetched files go. Without a folder to keep them in, they last as long as this does."""

    def __init__(self, kept: Path | None = None) -> None:
        self.kept = kept

    @cached_property
    def temporary(self) -> Path:
        if self.kept:  # on the same disk, so that a whole file is moved at once
            self.kept.mkdir(parents=True, exist_ok=True)
        folder = tempfile.mkdtemp(prefix="folkways-", dir=self.kept)
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)


class UrlMedia:
    """A picture or clip at a URL. It is fetched at most once a run, when it is first needed."""

    def __init__(self, url: str, downloads: Downloads) -> None:
        self.name = url
        self._downloads = downloads
        self._lock = threading.Lock()
        self._fetched: FileMedia | str | None = None
        """The downloaded file, or why there is none."""

    def digest(self) -> str:
        return self._file().digest()

    def open(self) -> BinaryIO:
        return self._file().open()

    def _file(self) -> FileMedia:
        with self._lock:
            self._fetched = self._fetched or self._fetch()
        if isinstance(self._fetched, str):
            raise MediaError(self._fetched)
        return self._fetched

    def _fetch(self) -> FileMedia | str:
        from folkways.data.http import BodyTooLargeError, download

        name = hashlib.sha256(self.name.encode()).hexdigest()
        kept = self._downloads.kept and self._downloads.kept / name
        if kept and kept.is_file():
            return FileMedia(self.name, kept)
        try:
            path = self._downloads.temporary / name
            download(self.name, path, MAX_PICTURE_BYTES)
            if kept:
                decode(Picture(FileMedia(self.name, path)))  # an error page must not be kept
                path = path.replace(kept)
        except BodyTooLargeError:
            return f"{self.name} {_TOO_LARGE}"
        except MediaError as error:
            return str(error)
        except OSError as error:
            return f"{self.name} cannot be fetched ({error})"
        return FileMedia(self.name, path)
