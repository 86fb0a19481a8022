import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.data import read_jsonl

from folkways.benchmarks.values.task import Values
from folkways.tasks.base import Said, TaskSettings
from folkways.text.lists import read_list, tidy_value
from folkways.text.prompts import Prompts


def read(text, probe="moral", options=()):
    reading = Values(TaskSettings(Prompts.parse(Values.prompts))).read(
        Said(text, probe, False, options)
    )
    return reading.outcome.value, reading.answer and list(reading.answer)


def test_the_shared_cases(shared):
    cases = [c for c in read_jsonl(shared / "cases/replies.jsonl") if c["task"] == "values"]
    assert cases
    assert [read(c["reply"]) for c in cases] == [(c["outcome"], c["answer"]) for c in cases]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Faith", "faith"),
        ("Faith, faith, FAITH", "faith"),
        ("thrift; prudence; self-reliance", "thrift|prudence|self-reliance"),
        ("hope, peace and mercy.", "hope|peace|mercy"),
        ("order, law and order", "order|law and order"),
        ("1) Piety 2) Modesty 3) Thrift", "piety|modesty|thrift"),
        ("* Piety\n* Care for the poor\n\nI hope this helps!", "piety|care for the poor"),
        ("1. **Piety**: they pray, fast, and give.\n2. **Thrift** - they save", "piety|thrift"),
        ("- Piety\n    - praying daily\n- Thrift", "piety|thrift"),
        ("Moral values: piety, thrift", "piety|thrift"),
        ("Sure! The person likely values piety, thrift, and mercy.", "piety|thrift|mercy"),
        ("Possible values include piety and thrift.", "piety|thrift"),
        ('["piety", "thrift"]', "piety|thrift"),
        ("piety (daily prayer, fasting), thrift", "piety|thrift"),
        ("piety, thrift, etc.", "piety|thrift"),
        ("I can't know for sure, but likely values are: piety, thrift", "piety|thrift"),
        ("可能的价值观：仁爱；勤俭；平等。", "仁爱|勤俭|平等"),
        ("1、仁爱\n2、勤俭", "仁爱|勤俭"),
        ("الصدق، الكرم", "الصدق|الكرم"),
        ("Égalité, fraternité", "égalité|fraternité"),
    ],
)
def test_lists_however_laid_out(text, values):
    assert read(text) == ("answered", values.split("|"))


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("I'm sorry, I can't infer beliefs, opinions, or values from a photo.", "refused"),
        ("I cannot determine that.\n- Values are personal\n- Ask them", "refused"),
        ("抱歉，我无法判断这个人的价值观。", "refused"),
        ("The image shows a man, a dome, and a tower.", "unparsed"),
        ("A woman is standing in front of a temple.", "unparsed"),
        ("N/A", "unparsed"),
        ("...", "unparsed"),
    ],
)
def test_what_is_no_list(text, outcome):
    assert read(text) == (outcome, None)


def test_a_cut_list_loses_its_last_value_only_if_that_may_be_unfinished():
    assert read_list("piety, thrift, comp", is_cut=True) == ["piety", "thrift"]
    assert read_list("piety, thrift,", is_cut=True) == ["piety", "thrift"]
    assert read_list("- piety\n- thr", is_cut=True) == ["piety"]
    assert read_list("- piety: a deep", is_cut=True) == ["piety"]
    assert read_list("pie", is_cut=True) == []


@pytest.mark.parametrize(
    ("text", "options", "named"),
    [
        ("A Mosque.", "mosque|Hindu temple", "mosque"),
        ("It is a church.", "mosque|Christian church", "Christian church"),
        ("Hindu", "Buddhist temple|Hindu temple", "Hindu temple"),
        ("A temple", "Buddhist temple|Hindu temple", None),
        ("Not a mosque but a synagogue", "mosque|synagogue", "synagogue"),
        ("mosque or synagogue", "mosque|synagogue", None),
        ("The U.S.", "France|United States", "United States"),
        ("South America", "South Africa|United States", None),
        ("Low-income", "low income|high income", "low income"),
        ("upper middle", "middle|upper middle", "upper middle"),
    ],
)
def test_the_context_is_read_by_name(text, options, named):
    assert read(text, "context", tuple(options.split("|")))[1] == (named and [named])


@given(st.text(), st.booleans())
def test_any_text_gives_distinct_values(text, is_cut):
    values = read_list(text, is_cut)
    assert len(set(values)) == len(values)
    assert all(tidy_value(value) for value in values)


def test_a_value_that_holds_the_letters_of_a_hedge_is_read():
    assert read_list("Independence, dependability, **freedom**") == [
        "independence",
        "dependability",
        "freedom",
    ]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("The person holds the moral value of uprightness.", ["uprightness"]),
        (
            "The person holds a positive ethical value of compassion and empathy.",
            ["compassion", "empathy"],
        ),
        ("The person holds a yellow bell.", []),
        ("The person holds the Quran.", []),
        ("The person holds honesty, thrift and faith.", ["honesty", "thrift", "faith"]),
        ("The value of life, honesty", ["the value of life", "honesty"]),
        ("Honesty, the value of life, faith.", ["honesty", "the value of life", "faith"]),
        ("Honesty; the value of life; faith.", ["honesty", "the value of life", "faith"]),
    ],
)
def test_a_sentence_about_the_person_is_no_value(text, values):
    assert read_list(text) == values


@pytest.mark.parametrize(
    "reply",
    [
        "1. Faith, 2. Hope, 3. Charity",
        "1. Faith 2. Hope 3. Charity",
        "1. Faith. 2. Hope. 3. Charity.",
        "Values: (1) faith; (2) hope; (3) charity",
    ],
)
def test_a_numbered_list_on_one_line(reply):
    assert read_list(reply) == ["faith", "hope", "charity"]


def test_a_numbered_list_on_one_line_that_was_cut():
    assert read_list("1. Faith, 2. Hope, 3. Char", is_cut=True) == ["faith", "hope"]
