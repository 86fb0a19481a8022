import io
import subprocess

import pytest
from PIL import Image
from support.data import make_data, png, read_json, run, score
from support.server import rightly

from folkways.reporting import early_thumbnails, shown, thumbnails

COUNT = 12


@pytest.fixture
def data(tmp_path):
    """PNGs and JPEGs, each large enough that a thumbnail's side shows."""
    table = make_data(tmp_path / "data", COUNT)
    for number in range(COUNT):
        image = Image.open(io.BytesIO(png(number * 20, (400, 300))))
        image.save(table.with_name(f"secret{number}.png"), ("PNG", "JPEG")[number % 2])
    return table


class Made:
    """Lets a server wait for the other process, and counts what is made after it."""

    def __init__(self, monkeypatch):
        self.late = 0
        self.processes = []
        self._start = subprocess.Popen
        monkeypatch.setattr(early_thumbnails, "_FEWEST", 1)
        monkeypatch.setattr(early_thumbnails.subprocess, "Popen", self._starting)
        monkeypatch.setattr(thumbnails, "encoded", self._counting)

    def wait(self):
        [process] = self.processes
        assert process.wait(120) == 0

    def _starting(self, command, **options):
        process = self._start(command, **options)
        if early_thumbnails.__name__ in command:
            self.processes.append(process)
        return process

    def _counting(self, image):
        self.late += 1
        return early_thumbnails.encoded(image)


@pytest.fixture
def made(monkeypatch):
    return Made(monkeypatch)


def stored(out):
    return read_json(out / "thumbnails.json")


def made_afterwards(data, out, replies=("x",) * COUNT):
    """`score` asks no server, and so makes every thumbnail at its end."""
    scored = out.with_name("scored")
    score(data, replies, scored)
    return stored(scored)


@pytest.mark.parametrize("room", [COUNT, 5])
def test_early_thumbnails_are_the_same_and_made_once(serve, data, out, made, monkeypatch, room):
    def respond(call):
        made.wait()
        return rightly(call)

    monkeypatch.setattr(shown, "_MOST_PICTURED", room)
    assert run(data, serve(respond), out).complete
    assert (made.late, len(stored(out))) == (0, room)
    assert stored(out) == made_afterwards(data, out, [f"thing{n}" for n in range(COUNT)])


def test_misses_get_their_thumbnails_first(serve, data, out, made, monkeypatch):
    def respond(call):
        made.wait()
        return "x" if call.number % 3 == 0 else rightly(call)

    monkeypatch.setattr(shown, "_MOST_PICTURED", 2)
    run(data, serve(respond), out)
    assert set(stored(out)) == {"item0", "item3", "item6", "item9"}
    assert all(stored(out).values())


def test_a_picture_replaced_before_its_turn_is_asked_and_shown(serve, data, out, made):
    def respond(call):
        if call.number == 0:
            made.wait()
            data.with_name(f"secret{COUNT - 1}.png").write_bytes(png(1))
        return rightly(call)

    assert run(data, serve(respond), out, concurrency=1).complete
    assert stored(out) == made_afterwards(data, out)


def test_a_picture_that_is_damaged_or_changes_later_has_no_thumbnail(serve, data, out, made):
    def respond(call):
        if call.number == COUNT - 1:
            made.wait()
            data.with_name("secret0.png").write_bytes(png(1))
        return rightly(call)

    data.with_name("secret1.png").write_bytes(b"no picture")
    run(data, serve(respond), out, concurrency=1)
    assert {item for item, images in stored(out).items() if not images} == {"item0", "item1"}


@pytest.mark.parametrize("option", ["no_media", "dry_run"])
def test_none_is_made_where_none_is_stored(serve, data, out, made, option):
    run(data, serve(rightly), out, **{option: True})
    assert (made.processes, made.late) == ([], 0)


def test_where_no_process_can_start_all_are_made_afterwards(serve, data, out, made, monkeypatch):
    monkeypatch.setattr(early_thumbnails.sys, "executable", str(out / "absent"))
    assert run(data, serve(rightly), out).complete
    assert made.late > 0
    assert stored(out) == made_afterwards(data, out)
