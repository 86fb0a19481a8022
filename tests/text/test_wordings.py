import pytest

from folkways.core.errors import InputError
from folkways.text.prompts import Prompts

FIRST = """
ask = "Name {thing}."
hint = "Be brief."
[languages.fr]
ask = "Nommez {thing}."
"""
FURTHER = """
[wordings.1]
ask = "What is {thing}?"
languages.fr.ask = "Qu'est-ce que {thing} ?"
[wordings.2]
ask = "Say what {thing} is."
languages.fr.ask = "Dites ce qu'est {thing}."
"""


def parse(changes="", wordings=3):
    return Prompts.parse(FIRST + FURTHER, changes, "mine.toml", wordings)


def asked(prompts, language=None):
    return [prompts.worded(at).fill("ask", language, thing="X") for at in range(3)]


def test_a_wording_is_laid_over_the_first_in_each_language():
    assert asked(parse()) == ["Name X.", "What is X?", "Say what X is."]
    assert asked(parse(), "fr") == ["Nommez X.", "Qu'est-ce que X ?", "Dites ce qu'est X."]
    assert parse().worded(2).fill("hint") == "Be brief."


def test_only_the_wordings_in_use_count_in_the_version():
    third = '[wordings.2]\nask = "{thing}?"'
    assert parse(wordings=1).version == parse(third, 1).version == Prompts.parse(FIRST).version
    assert parse(wordings=2).version == parse(third, 2).version
    assert len({parse(wordings=n).version for n in (1, 2, 3)} | {parse(third).version}) == 4


def test_the_built_in_file_passed_back_changes_nothing():
    assert parse(FIRST + FURTHER) == parse(FIRST) == parse()


def test_a_change_to_the_first_wording_alone_is_noted():
    changed = 'ask = "{thing}!"\nhint = ""\n'
    assert asked(parse(changed)) == ["X!", "What is X?", "Say what X is."]
    assert parse(changed).unmatched == parse(changed + FURTHER).unmatched == ("ask",)
    assert parse(changed, 1).unmatched == ()
    assert parse(changed + 'wordings.1.ask = "{thing}?"', 2).unmatched == ()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ('languages.de.ask = "Nenne {thing}."', r"Wording 1 has no 'ask' in German"),
        ('wordings.3.ask = "{thing}"', "wording '3'"),
        ('wordings.1.hint = ""', r"under \[wordings.1\].*'hint'"),
        ('wordings.1.ask = "What?"', "must keep its slot"),
        ('wordings = ["What?"]', "a table of its own"),
    ],
)
def test_a_file_that_cannot_give_the_wordings_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        parse(changes)


def test_a_task_may_have_a_text_that_is_named_wordings():
    assert Prompts.parse('wordings = "a"', 'wordings = "b"').worded(1).fill("wordings") == "b"
