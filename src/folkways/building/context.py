"""What every recipe works with: its settings, its models and the folder that it fills."""

import base64
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from folkways.building.models import Role, open_for_role, price_of_role
from folkways.config.making import BuildConfig, RecipeConfig
from folkways.core.errors import InputError, MediaError
from folkways.core.hashing import derive_seed, digest
from folkways.core.paths import expand_home
from folkways.core.reply import Finish, Reply
from folkways.core.request import Decoding, Part, Picture, Request
from folkways.core.wording import valid_unicode
from folkways.data.media import BytesMedia, FileMedia
from folkways.data.tables.read import Table, read_table
from folkways.data.tables.schema import FILE, ROW, Column, Schema, TableOptions
from folkways.engine.cache import identity_of
from folkways.engine.embedding import embed
from folkways.engine.engine import Engine
from folkways.engine.scheduler import ReplyValidator
from folkways.loading.items import log_warnings, table_options
from folkways.models.base import Model
from folkways.storage.card import DECLINED, Dropped
from folkways.storage.data_folder import DataFolder, Row
from folkways.text.prompts import Prompts
from folkways.text.refusals import is_refusal
from folkways.text.replies import without_reasoning

_DECODER = json.JSONDecoder(strict=False)
_DRAFT_TOKENS = 1024
# A card is published, so it gets no server's address or request fields.
_IDENTITY_ON_CARD = ("spec", "revision", "adapter")

Drafted = TypeVar("Drafted")
Thing = TypeVar("Thing")


class Draft(BaseModel):
    """Base class for the JSON object that a recipe asks the writer for."""

    model_config = ConfigDict(
        str_strip_whitespace=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


class BuildContext:
    """What a recipe works with: its settings, its models and the folder that it fills.

    `build` makes one and passes it to the recipe. Requests made through it are cached, retried
    and counted against --max-cost, so a build that stopped goes on from where it was.

    Attributes:
        folder: The data set's folder, which holds its media and its card.
        prompts: The recipe's wording, with whatever --prompts replaces.
    """

    def __init__(
        self, config: BuildConfig, folder: DataFolder, engine: Engine, prompts: Prompts
    ) -> None:
        self.folder = folder
        self.prompts = prompts
        self._config = config
        self._engine = engine
        self._models: dict[Role, Model] = {}

    @property
    def settings(self) -> RecipeConfig:
        """The user's options. Those that `Recipe.options` does not name have their defaults."""
        return self._config.recipe

    @property
    def source(self) -> Path:
        """The file or folder that the user asked to build from."""
        return expand_home(self.settings.source)

    @property
    def encoding(self) -> str | None:
        """What --encoding names, for text files that are not Unicode."""
        return self._config.table.encoding

    def require_country(self) -> str:
        """Return --country, or raise `InputError` to ask for it."""
        if not self.settings.country:
            raise InputError("Say whose culture this is, with --country NAME.")
        return self.settings.country

    def read_table(self, columns: Sequence[Column], path: Path | None = None) -> list[Row]:
        """Read the source, or the table at `path`, as a dict for each row.

        It heeds --column, --label, --sheet and --encoding. A table that does not fit `columns`
        raises `TableError`, and warnings become notes on the card.
        """
        return self.open_table(columns, path or self.source).frame.drop(FILE, ROW).to_dicts()

    def open_table(self, columns: Sequence[Column], path: Path, is_main: bool = True) -> Table:
        """Do as `read_table` does, but keep each row's place.

        A table that is not the main one heeds only --encoding.
        """
        options = table_options(self._config.table)
        schema = Schema(columns, options if is_main else TableOptions(encoding=self.encoding))
        table = read_table([path], schema)
        table.raise_faults()
        log_warnings(table.warnings)
        for warning in table.warnings:  # a card is published, so it does not say where files lie
            self.note(warning.message.replace(str(path), path.name))
        return table

    def sample(self, things: Sequence[Thing], name: Callable[[Thing], str]) -> list[Thing]:
        """Keep as many of `things` as --limit asks for, in their order. Without it, keep all.

        The choice depends only on --seed and on each thing's `name`. Things that share a name
        count as one.
        """
        sample = self.settings.sample
        names = {name(thing) for thing in things}
        shuffled = sorted(names, key=lambda text: digest(sample.seed, text))
        chosen = set(shuffled[: sample.limit])
        return [thing for thing in things if name(thing) in chosen]

    def seed(self, *purpose: object) -> int:
        """Derive a seed from --seed and a purpose, such as an item's name. It is reproducible."""
        return derive_seed(self.settings.sample.seed, *purpose)

    def add_picture(self, path: Path) -> str:
        """Copy a picture into the data set, and return the name to give as a row's `file_name`.

        The copy is upright, has no metadata, and fits within --max-side.
        """
        picture = Picture(FileMedia(path.name, path), self.settings.max_side)
        return self.folder.add_picture(picture).name

    def drop(self, what: str, reason: str, detail: str = "", is_error: bool = False) -> None:
        """Record on the card that something was left out.

        Args:
            what: Its name, such as that of a file.
            reason: A few words that all such cases share, such as "too small".
            detail: What is particular to this case.
            is_error: Whether another try might succeed. The build then counts as incomplete.
        """
        dropped = Dropped(what=what, reason=reason, detail=detail, is_error=is_error)
        self.folder.card.dropped.append(dropped)

    def note(self, text: str) -> None:
        """Add a sentence to the card, unless it is there already."""
        if text not in self.folder.card.notes:
            self.folder.card.notes.append(text)

    def model(self, role: Role) -> Model:
        """Open the model of a role, once, and name it on the card.

        The roles are "writer" (--model), "generator", "embedder" and "transcriber". The methods
        below open what they need, so call this only to have a wrong name or key fail early.
        """
        if role not in self._models:
            model = open_for_role(self._config, role)
            self._models[role] = model
            model.require_access()
            self.folder.card.models[role] = {
                key: value for key, value in identity_of(model).items() if key in _IDENTITY_ON_CARD
            }
        return self._models[role]

    def ask(
        self,
        role: Role,
        label: str,
        requests: Mapping[str, Request],
        validator: ReplyValidator | None = None,
    ) -> Iterator[tuple[str, Reply]]:
        """Send requests to the model of a role, and yield each name with its reply, in any order.

        A request that fails or is declined yields nothing, and is recorded as dropped.

        Args:
            role: Which model to ask. See `model`.
            label: The title of the progress bar.
            requests: Each request, under the name of what it is for.
            validator: A check on each reply. One that fails it is asked for again.
        """
        if not requests:
            return
        model = self.model(role)
        price = price_of_role(self._config, role)
        replies = self._engine.ask(model, requests.items(), len(requests), label, price, validator)
        for name, reply in replies:
            if reply.finish is Finish.ERROR:
                self.drop(name, f"the {role} failed", reply.reason or "", is_error=True)
            # A transcript may well hold the words of a refusal.
            elif role != "transcriber" and _is_declined(reply):
                self.drop(name, f"the {role} {DECLINED}", reply.reason or "")
            else:
                yield name, reply

    def draft(
        self,
        asked: Mapping[str, Sequence[Part]],
        read: Callable[[dict[str, Any]], Drafted],
        temperature: float = 0.0,
    ) -> dict[str, Drafted]:
        """Have the writer answer each prompt with a JSON object, and return the drafts by name.

        A name for which no draft could be had is absent, and is recorded as dropped.

        Args:
            asked: The pictures and text of each prompt, under the name of what it is for.
            read: Turns the object, whose keys are in lower case, into a draft. If it raises
                `ValueError`, the writer is asked again.
            temperature: Used unless the user gives --temperature.
        """

        def is_usable(reply: Reply) -> bool:
            try:
                read(_first_json_object(reply.text))
            except (ValueError, RecursionError):
                return _is_declined(reply)  # a refusal is final, and `ask` drops it
            return True

        if self.settings.temperature is not None:
            temperature = self.settings.temperature
        max_tokens = self.settings.max_tokens or _DRAFT_TOKENS
        requests = {
            name: Request(tuple(parts), Decoding(max_tokens, temperature, self.seed(name)))
            for name, parts in asked.items()
        }
        validator = ReplyValidator(is_usable, self.prompts.fill("reminder"))
        replies = self.ask("writer", "Drafting", requests, validator)
        return {name: read(_first_json_object(reply.text)) for name, reply in replies}

    def draw(self, asked: Mapping[str, Sequence[Part]]) -> dict[str, FileMedia]:
        """Have the generator draw each prompt, and return the files by name.

        A prompt that begins with a picture asks for an edit of it. Each result is added to the
        data set as it arrives, and its `name` is a row's `file_name`. A name for which no picture
        came is absent, and is recorded as dropped.
        """
        requests = {
            name: Request(tuple(parts), Decoding(max_tokens=1, seed=self.seed(name)))
            for name, parts in asked.items()
        }
        drawn = {}
        for name, reply in self.ask("generator", "Drawing", requests):
            try:
                media = BytesMedia(name, base64.b64decode(reply.text))
                drawn[name] = self.folder.add_picture(Picture(media, self.settings.max_side))
            except MediaError as error:
                self.drop(name, "the generator sent no picture", str(error))
        return drawn

    def embed(self, parts: Sequence[Part], label: str) -> NDArray[np.float32]:
        """Embed pictures and texts with --embedder, as (parts, dimensions).

        Each row has length 1, so a dot product is a similarity. `label` titles the progress bar.
        """
        return embed(parts, self.model("embedder"), self._engine, label)


def _is_declined(reply: Reply) -> bool:
    if reply.finish in (Finish.BLOCKED, Finish.REFUSED):
        return True
    is_prose = " " in reply.text and "{" not in reply.text  # neither base64 nor JSON
    return is_prose and is_refusal(reply.text)


def _first_json_object(reply: str) -> dict[str, Any]:
    """Parse the first JSON object of a reply, whatever prose or fence stands around it."""
    text = without_reasoning(reply) or ""
    found, _ = _DECODER.raw_decode(text, text.index("{"))
    # An escape may stand for half a surrogate pair, which could not be written to a file.
    repaired = json.loads(valid_unicode(json.dumps(found, ensure_ascii=False)))
    return {key.strip().lower(): value for key, value in repaired.items()}
