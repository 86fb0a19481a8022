"""Render the site's pages. They have no scripts, and load nothing from elsewhere."""

from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from fastapi import Request
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from jinja2 import Environment, PackageLoader, StrictUndefined

from folkways.core.errors import MediaError
from folkways.core.request import Clip
from folkways.core.wording import percent
from folkways.data.media import FileMedia
from folkways.data.pictures import small_webp
from folkways.data.video import take_frames
from folkways.rating.guards import MOST_CHARACTERS, NotFoundError
from folkways.rating.languages import load_languages, negotiate_language, place_name
from folkways.rating.store import VIEW, Unit

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src 'self' data:; media-src 'self'; "
    "style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",  # the address is the secret
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Back can show the reply to a post only from the browser's own store, and else shows an error.
_HEADERS_AFTER_POST = _HEADERS | {"Cache-Control": "private, no-cache"}
_MEDIA_TYPES = {".webp": "image/webp", ".mp4": "video/mp4"}
_POSTER_SIDE = 480


class Pages:
    """Renders one study's pages, each in the visitor's language."""

    def __init__(
        self, folder: Path, wording: Mapping[str, Mapping[str, str]], public_url: str | None
    ) -> None:
        self._folder = folder
        self._public_url = (public_url or "").rstrip("/")
        self.root = urlsplit(self._public_url).path
        """What every path starts with in a browser. Empty unless a proxy adds to the path."""
        self.is_secure = self._public_url.startswith("https:")
        self.languages = load_languages(folder, wording)
        self._jinja = Environment(
            loader=PackageLoader("folkways.rating"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._jinja.filters |= {"percent": percent, "place_name": place_name}

    def language(self, request: Request) -> str:
        """Choose the language that the link asks for, or the rater's own, or the browser's."""
        of_link = request.query_params.get("lang")
        of_rater = getattr(request.state, "language", None)
        for code in (of_link, of_rater):
            if code in self.languages:
                return str(code)
        return negotiate_language(request.headers.get("accept-language", ""), self.languages)

    def render(
        self, request: Request, name: str, status: HTTPStatus = HTTPStatus.OK, /, **values: Any
    ) -> Response:
        """Fill the template of that name with `values`, and with the language's texts as `t`."""
        language = self.language(request)
        page = self._jinja.get_template(f"{name}.html").render(
            language=language,
            languages=self.languages,
            t=self.languages[language],
            query=dict(request.query_params),
            root=self.root,
            most_characters=MOST_CHARACTERS,
            **values,
        )
        headers = _HEADERS_AFTER_POST if request.method == "POST" else _HEADERS
        return HTMLResponse(page, status, headers)

    def redirect(self, path: str) -> Response:
        return RedirectResponse(self.root + path, HTTPStatus.SEE_OTHER, _HEADERS)

    def link(self, request: Request, path: str) -> str:
        """Return a whole address, for a visitor to keep."""
        return (self._public_url or str(request.base_url).rstrip("/")) + path

    def media(self, unit: Unit, at: int, is_poster: bool) -> Response:
        """Send the picture or clip of one of a unit's rows, or a frame to stand for the clip.

        The study itself wrote down the file's name. No path comes from a browser.
        """
        name = unit.rows[at].get(VIEW) if 0 <= at < len(unit.rows) else None
        if not name:
            raise NotFoundError
        path = self._folder / name
        if not path.is_file():
            raise NotFoundError
        if is_poster:
            return _poster(path)
        return FileResponse(path, headers=_HEADERS, media_type=_MEDIA_TYPES[path.suffix])


def _poster(path: Path) -> Response:
    try:
        frames = take_frames(Clip(FileMedia(path.name, path), 1, _POSTER_SIDE))
    except MediaError:
        raise NotFoundError from None
    return Response(small_webp(frames.images[0]), headers=_HEADERS, media_type="image/webp")
