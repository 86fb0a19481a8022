"""What every recipe works with: its settings, its models and the folder that it fills."""

import base64
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from folkways.building.forecast import Forecast, made_up_picture
from folkways.building.held_out import HeldOut
from folkways.building.models import Role, helper_name, open_for_role, price_of_role, was_used
from folkways.building.replies import first_json_object, flaw_of, is_declined
from folkways.building.run_errors import RunErrors
from folkways.building.sentences import Sentences
from folkways.building.targets import Targets
from folkways.building.top_up import TopUp
from folkways.config.limits import THINKING_TOKENS
from folkways.config.making import EMOJI, BuildConfig, RecipeConfig
from folkways.core.errors import InputError, MediaError
from folkways.core.hashing import derive_seed, digest
from folkways.core.paths import expand_home
from folkways.core.reply import Finish, Reply
from folkways.core.request import Decoding, Part, Picture, Request
from folkways.core.wording import shorten
from folkways.data.blank import is_blank
from folkways.data.media import BytesMedia, FileMedia
from folkways.data.tables.read import Table, read_table
from folkways.data.tables.schema import FILE, ROW, Column, Schema, TableOptions
from folkways.engine.cache import identity_of, request_key
from folkways.engine.cost import PicturePrice
from folkways.engine.embedding import embed
from folkways.engine.engine import Engine
from folkways.engine.scheduler import NOT_ASKED, UNUSABLE, ReplyValidator
from folkways.loading.items import log_warnings, table_options
from folkways.models.base import Model
from folkways.storage.built_folder import BuiltFolder
from folkways.storage.card import DECLINED, Dropped
from folkways.storage.data_folder import Row
from folkways.storage.ledger import Released, statement_key
from folkways.text.prompts import Prompts

_DRAFT_TOKENS = 1024
_QUOTED = 120  # the characters that the engine quotes of an unusable reply
_RETAKE_TEMPERATURE = 0.7  # a greedy writer would mostly repeat itself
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
        held_out: For a training set, the norms and pictures of the tests that were named.
        run_errors: For a training set, what the run of --like-errors-of got wrong.
    """

    def __init__(
        self,
        config: BuildConfig,
        folder: BuiltFolder,
        engine: Engine,
        prompts: Prompts,
        held_out: HeldOut | None = None,
        run_errors: RunErrors | None = None,
    ) -> None:
        self.held_out = held_out
        self.run_errors = run_errors
        self._sentences = Sentences(config, engine)
        self.folder = folder
        self.prompts = prompts
        self._config = config
        self._engine = engine
        self._models: dict[Role, Model] = {}
        self._unused_helpers: dict[Role, bool] = {}
        self._settings = config.recipe.for_recipe()
        self._drawn: dict[str, tuple[Request, FileMedia]] = {}
        self._licences = list(folder.card.licences)
        self.top_up = TopUp(folder.ledger, prompts, config.top_up)
        self.answered: set[str] = set()
        self.begin_round()

    def close(self) -> None:
        """Close the cache, which under --no-cache is a file in the set's folder."""
        self._engine.cache.close()

    def begin_round(self) -> None:
        """Forget what the recipe reported, before it runs. --top-up runs it several times."""
        self.targets = Targets()
        self.forecast = Forecast()
        self.guesses_similarity = False
        self._errors: set[str] = set()
        card = self.folder.card
        card.dropped = []
        card.notes = []
        card.licences = list(self._licences)

    @property
    def settings(self) -> RecipeConfig:
        """The user's options. Those that `Recipe.options` does not name have their defaults."""
        return self._settings

    @property
    def countries(self) -> list[str]:
        """Each country that --country names. `settings.country` is set only if there is one."""
        return self._config.recipe.country

    @property
    def has_generator(self) -> bool:
        """Whether a model draws the pictures."""
        return (self.settings.generator or EMOJI) != EMOJI

    @property
    def earlier_rows(self) -> list[Row]:
        """The rows that the last build into this folder made."""
        return self.folder.ledger.built

    @property
    def released(self) -> Released | None:
        """The set as version 0.1 left it, if that began it."""
        return self.folder.ledger.released

    def choices(self, topic: str) -> dict[str, Any]:
        """Return a dict of JSON values that is kept from one build of this set to the next."""
        return self.folder.ledger.choices.setdefault(topic, {})

    def has_failed(self, names: Iterable[str]) -> bool:
        """Whether any of these requests met an error, so that the same command will repeat it."""
        return not self._errors.isdisjoint(names)

    def token_limit(self, usual: int) -> int:
        """Return --max-tokens, or else the `usual` limit with room for --thinking."""
        return self.settings.max_tokens or usual + THINKING_TOKENS[self.settings.thinking or "off"]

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
        if len(self.countries) > 1:
            raise InputError(
                "The source does not say which country each part shows, so --country takes "
                "exactly one. Or add the column country, to the table or to a metadata.csv."
            )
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
        count as one. On a rebuild, those that were chosen before come first.
        """
        sample = self.settings.sample
        names = {name(thing) for thing in things}
        if sample.limit is None:
            return list(things)
        sampled = self.choices("sample")
        earlier = set(sampled)
        for row in self.released.rows if self.released else []:
            earlier |= {row["id"], row["set"], statement_key(row["country"], row["norm"])}
        shuffled = sorted(names, key=lambda text: (text not in earlier, digest(sample.seed, text)))
        chosen = set(shuffled[: sample.limit])
        for text in names - chosen:
            sampled.pop(text, None)
        sampled.update(dict.fromkeys(sorted(chosen), True))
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
        if is_error:
            self._errors.add(what)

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
            if not self.folder.is_dry:
                model.require_access()
            self._name_on_card(role, model)
        return self._models[role]

    def ask(
        self,
        role: Role,
        label: str,
        requests: Mapping[str, Request],
        validator: ReplyValidator | None = None,
        guess: Callable[[str], str] | None = None,
    ) -> Iterator[tuple[str, Reply]]:
        """Send requests to the model of a role, and yield each name with its reply, in any order.

        A request that fails or is declined yields nothing, and is recorded as dropped.

        Args:
            role: Which model to ask. See `model`.
            label: The title of the progress bar.
            requests: Each request, under the name of what it is for.
            validator: A check on each reply. One that fails it is asked for again.
            guess: Makes up a usual reply for a name. A dry run goes on with it, and without it
                yields only the cached replies.
        """
        if not requests:
            return
        if self.folder.is_dry:
            replies = self._rehearse(role, requests, guess)
        else:
            price = price_of_role(self._config, role)
            self._engine.budget.known_cost = price.each if isinstance(price, PicturePrice) else None
            model = self.model(role)
            total = len(requests)
            if self._config.cost.max_cost is not None:
                requests = {name: requests[name] for name in self.targets.in_turns(requests)}
            replies = self._engine.ask(model, requests.items(), total, label, price, validator)
        for name, reply in replies:
            if reply.finish is Finish.ERROR:
                outcome = (
                    "was not asked" if (reply.reason or "").startswith(NOT_ASKED) else "failed"
                )
                self.drop(name, f"the {role} {outcome}", reply.reason or "", is_error=True)
                if (reply.reason or "").startswith(UNUSABLE):
                    self.top_up.failed(name)
            # A transcript may well hold the words of a refusal.
            elif role != "transcriber" and is_declined(reply):
                self.drop(name, f"the {role} {DECLINED}", reply.reason or "")
                self.top_up.failed(name)
            else:
                self.answered.add(name)
                yield name, reply

    def draft(
        self,
        asked: Mapping[str, Sequence[Part]],
        read: Callable[[dict[str, Any]], Drafted],
        temperature: float = 0.0,
        guess: Callable[[str], dict[str, Any]] | None = None,
    ) -> dict[str, Drafted]:
        """Have the writer answer each prompt with a JSON object, and return the drafts by name.

        A name for which no draft could be had is absent, and is recorded as dropped.

        Args:
            asked: The pictures and text of each prompt, under the name of what it is for.
            read: Turns the object, whose keys are in lower case, into a draft. If it raises
                `ValueError`, the writer is asked again.
            temperature: Used unless the user gives --temperature.
            guess: Makes up a usual object for a name, for a dry run to go on with.
        """

        flaws: dict[str, str] = {}  # by the reply, as a failure quotes it

        def is_usable(reply: Reply) -> bool:
            try:
                read(first_json_object(reply.text))
            except (ValueError, RecursionError) as error:
                flaws[shorten(reply.text, _QUOTED)] = flaw_of(error)
                return is_declined(reply)  # a refusal is final, and `ask` drops it
            return True

        def request(name: str, parts: Sequence[Part]) -> Request:
            heat = temperature
            if self.top_up.take(name):
                parts = [*parts, self.top_up.wording("top_up_draft", name)]
                heat = max(heat, _RETAKE_TEMPERATURE)
            if self.settings.temperature is not None:
                heat = self.settings.temperature
            decoding = Decoding(self.token_limit(_DRAFT_TOKENS), heat, self._seed_of_take(name))
            return Request(tuple(parts), decoding)

        requests = {name: request(name, parts) for name, parts in asked.items()}
        validator = ReplyValidator(is_usable, self.prompts.fill("reminder"))
        as_text = (lambda name: json.dumps(guess(name))) if guess else None
        replies = self.ask("writer", "Drafting", requests, validator, as_text)
        drafts = {name: read(first_json_object(reply.text)) for name, reply in replies}
        for one in self.folder.card.dropped:
            failure, _, text = one.detail.partition(": ")
            if failure.startswith(UNUSABLE) and text in flaws:
                one.detail = f"{failure}: {flaws[text]}: {text}"
        return drafts

    def draw(self, asked: Mapping[str, Sequence[Part]]) -> dict[str, FileMedia]:
        """Have the generator draw each prompt, and return the files by name.

        A prompt that begins with a picture asks for an edit of it. Each result is added to the
        data set as it arrives, and its `name` is a row's `file_name`. A name for which no picture
        came, or a blank one, is absent, and is recorded as dropped.
        """
        requests = {name: self._drawing_request(name, parts) for name, parts in asked.items()}
        drawn = {  # in an earlier round
            name: file
            for name, (request, file) in self._drawn.items()
            if requests.get(name) == request
        }
        missing = {name: request for name, request in requests.items() if name not in drawn}
        for name, reply in self.ask("generator", "Drawing", missing, guess=made_up_picture):
            self._warn_if_unpriced(reply)
            try:
                media = BytesMedia(name, base64.b64decode(reply.text))
                if is_blank(media):
                    self.drop(name, "the picture is blank")
                else:
                    drawn[name] = self.folder.add_picture(Picture(media, self.settings.max_side))
            except MediaError as error:
                self.drop(name, "the generator sent no picture", str(error))
            if name not in drawn:
                self.top_up.failed(name)
            elif not self.folder.is_dry:
                self._drawn[name] = (requests[name], drawn[name])
        return drawn

    def embed(self, parts: Sequence[Part], label: str) -> NDArray[np.float32]:
        """Embed pictures and texts with --embedder, as (parts, dimensions).

        Each row has length 1, so a dot product is a similarity. `label` titles the progress bar.
        """
        requests = (Request((part,), Decoding(1)) for part in parts)
        if self.folder.is_dry and not all(self._cached("embedder", one) for one in requests):
            self.guesses_similarity = True
            self.forecast.doubt("not_compared", "The counts take every picture to be alike enough.")
            return np.ones((len(parts), 1), np.float32)
        return embed(parts, self.model("embedder"), self._engine, label)

    def embed_sentences(self, texts: Iterable[str]) -> dict[str, NDArray[np.float32]]:
        """Embed texts with the sentence model. Those that it cannot read, or all, are absent."""
        vectors = self._sentences.vectors(texts)
        if self._sentences.model:
            self._name_on_card("sentence model", self._sentences.model)
        if self._sentences.is_guessing:
            message = "Norms were compared by their words, so the build may exclude more of them."
            self.forecast.doubt("not_compared", message)
        return vectors

    def _name_on_card(self, role: str, model: Model) -> None:
        self.folder.card.models[role] = {
            key: value for key, value in identity_of(model).items() if key in _IDENTITY_ON_CARD
        }

    def _seed_of_take(self, name: str) -> int:
        take = self.top_up.take(name)
        return self.seed(name, take) if take else self.seed(name)

    def _drawing_request(self, name: str, parts: Sequence[Part]) -> Request:
        if self.top_up.take(name):
            more = self.top_up.wording("top_up_draw", name)
            parts = [f"{part} {more}" if isinstance(part, str) else part for part in parts]
        return Request(tuple(parts), Decoding(max_tokens=1, seed=self._seed_of_take(name)))

    def _warn_if_unpriced(self, reply: Reply) -> None:
        if self._config.drawing.generator_price and reply.output_tokens is None:
            logging.getLogger("folkways").warning(
                "Without the generator's count of tokens, the cost of a picture is a guess. Give "
                "--picture-price AMOUNT."
            )

    def _rehearse(
        self, role: Role, requests: Mapping[str, Request], guess: Callable[[str], str] | None
    ) -> Iterator[tuple[str, Reply]]:
        """Count the requests of a dry run, and answer them from the cache or with a guess."""
        price = price_of_role(self._config, role)
        for name, request in requests.items():
            cached = self._cached(role, request)
            made_up = Reply(guess(name)) if guess and not cached else None
            if role in ("writer", "generator"):
                is_picture = role == "generator"
                culture = self.targets.culture(name) or self.settings.country
                self.forecast.count(culture, is_picture, request, price, bool(cached), made_up)
                if not (price or cached):
                    option = "--picture-price" if is_picture else "--price"
                    self.forecast.doubt("no_price", f"The {role} has no {option}, so no cost.")
            if reply := cached or made_up:
                yield name, reply
            else:
                self.forecast.doubt("uncounted", f"What follows from the {role} is not counted.")

    def _cached(self, role: Role, request: Request) -> Reply | None:
        if role not in self._models and role in ("embedder", "transcriber"):
            # Opening one may need a download, so it is opened only if it has been used.
            if role not in self._unused_helpers:
                name = helper_name(self._config, role)
                self._unused_helpers[role] = not was_used(name, self._engine.cache)
            if self._unused_helpers[role]:
                return None
        model = self.model(role)
        reply = self._engine.cache.get(request_key(identity_of(model), request))
        return reply if reply and not model.doubts(request, reply) else None
