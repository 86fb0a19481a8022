"""Give a folder one writer at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from folkways.core.errors import InputError
from folkways.storage.files import cannot_write, require_writable

LOCK = ".folkways-lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder, or raise if another command does. A killed command holds nothing.

    The folder is made if need be, and goes again if nothing was put into it.
    """
    require_writable(folder)
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    lock = FileLock(folder / LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another folkways command is writing to {folder}. Wait for it to end, or choose "
            "another --out."
        ) from None
    except OSError as error:
        raise cannot_write(folder, error) from error
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / LOCK).unlink()
        lock.release()
        with suppress(OSError):
            for path in made:
                path.rmdir()
