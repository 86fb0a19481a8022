import pytest

from folkways.core.wording import printable, shorten


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Ken\x1b[2Jya", r"Ken\x1b[2Jya"),
        ("a\rb\x07\x00\x7f\x9b", r"a\rb\x07\x00\x7f\x9b"),
        ("\u202eayneK\u2066\u2028", r"\u202eayneK\u2066\u2028"),
        ("file\udcff", r"file\udcff"),
        ("one\r\ntwo", "one\ntwo"),
    ],
)
def test_control_characters_are_spelled_out(text, shown):
    assert printable(text) == printable(shown) == shown


@pytest.mark.parametrize("text", ["a\tb\nc", "کتاب\u200cها", "ශ්\u200dරී", "👩\u200d🍳", "C:\\new"])
def test_what_a_script_needs_is_kept(text):
    assert printable(text) == text


def test_a_shortened_line_keeps_joiners_and_shows_controls():
    assert shorten("کتاب\u200cها\n\x1b") == "کتاب\u200cها \\x1b"
