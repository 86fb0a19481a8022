"""Keep the norms and the pictures of a test out of a training set."""

from collections.abc import Mapping

from folkways.benchmarks.norms.rendering import Rendered
from folkways.building.context import BuildContext
from folkways.core.errors import InputError
from folkways.core.wording import count
from folkways.data.media import FileMedia
from folkways.loading.leaks import matching_norms, texts_to_compare
from folkways.storage.data_folder import Row


def without_test_norms(rows: list[Row], build: BuildContext) -> list[Row]:
    """Leave out what `check --against` would find, with its sentence model or without."""
    if not build.held_out:
        return rows
    theirs = sorted(build.held_out.norms)
    mine = sorted({(row["country"], row["text"]) for row in rows})
    shared = set(matching_norms(mine, theirs, {}))
    if vectors := build.embed_sentences(texts_to_compare(mine, theirs)):
        shared.update(matching_norms(mine, theirs, vectors))
    if mine and len(shared) == len(mine):
        raise InputError(
            f"Nothing is left to build from: the test has every norm of {build.source.name} "
            f"({count(len(mine), 'norm')}). Use a source with other norms, or a smaller test."
        )
    # Only counted, as a card is published and would give the test away.
    build.folder.card.excluded_norms = len(shared)
    return [row for row in rows if (row["country"], row["text"]) not in shared]


def without_test_pictures(
    rendered: Mapping[str, Rendered], build: BuildContext
) -> Mapping[str, Rendered]:
    if not build.held_out:
        return rendered
    names = (picture.file_name for picture in rendered.values())
    files = {name: FileMedia(name, build.folder.path / name) for name in names}
    copies = build.held_out.copies_among(files)
    kept = {}
    for name, picture in rendered.items():
        if picture.file_name not in copies:
            kept[name] = picture
            continue
        build.drop(name, "the test has the same picture")
        if picture.source != "retrieved":
            build.top_up.failed(name)
    return kept
