"""No text makes a parser fail with anything but our own errors. perf/fuzz.py is the long run."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.fuzzing import ANYWHERE, PARSERS, feed


@pytest.mark.parametrize("name", PARSERS)
@settings(max_examples=40, derandomize=True)
@given(data=st.data())
def test_any_text_is_read_or_refused_and_alike_each_time(name, data, tmp_path):
    parser = PARSERS[name]
    pieces = st.lists(st.sampled_from((*parser.pieces, *ANYWHERE)), max_size=20)
    text = data.draw(st.sampled_from(parser.starts)) + "".join(data.draw(pieces))
    assert feed(name, text, tmp_path) == feed(name, text, tmp_path)


PLAN = '[[models]]\nmodel = "openai/m"\n[[tasks]]\ntask = "vqa"\ndata = '
FOUND = {
    "a huge number in a plan": ("plans", PLAN + "9" * 5000, False),
    "a tilde that names no user": ("plans", PLAN + '"~nobody-here/a"', True),
    "a huge number in prompts": ("prompts", "ask = " + "9" * 5000, False),
    "deep prompts": ("prompts", "ask = " + "[" * 5000, False),
    "a huge category": ("liwc", "%\n1 care\n%\nkind " + "9" * 5000, False),
    "a padded entry": ("liwc", "%\n1 care\n%\nkind" + " " * 100_000, False),
    "empty lines in a dictionary": ("liwc", "%\n1 care\n%\nkind 1" + "\n" * 100_000, True),
    "empty lines from a judge": ("ratings", ":" + "\n" * 100_000, True),
    "open quotations": ("ratings", "“" * 100_000, True),
    "blanks in a reply": ("video replies", "a" + "\t" * 20_000 + "b", True),
}


@pytest.mark.parametrize("case", FOUND)
def test_extreme_inputs(case, tmp_path):
    name, text, is_accepted = FOUND[case]
    assert feed(name, text, tmp_path) == is_accepted
