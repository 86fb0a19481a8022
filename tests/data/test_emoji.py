import pytest
from PIL import Image

from folkways.data.emoji import _draw, _turned_and_shrunk, scene_in


@pytest.mark.parametrize(
    ("emoji", "words", "scene"),
    [
        ("🏠 / 🧍 🧦#aa0000", "", "🏠 / 🧍 🧦#aa0000"),
        ("🧑‍🍳🍚❤️", "", "🧑 🍳 🍚 / ❤"),
        ("none", "A person holds two roses.", "🧑 🌹"),
        ("", "Zzyzx", None),
    ],
)
def test_whatever_a_writer_gives_becomes_a_scene(emoji, words, scene):
    assert scene_in(emoji, words) == scene


@pytest.mark.parametrize("scene", ["🟥", "🟥 🟦 🟩 / 🟨", " ".join("🟥" * 8)])
@pytest.mark.parametrize("degrees", [-4, 3.3])
def test_leaving_out_the_margins_changes_no_pixel(scene, degrees):
    whole = _draw(scene).rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")
    assert _turned_and_shrunk(scene, degrees, 333) == whole.resize((333, 333), Image.LANCZOS)
