"""Each parser of ours, with the pieces that its inputs are made of."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl
from support.reading import reading_of

from folkways.auditing.plan import parse_plan, runs_of
from folkways.core.errors import FolkwaysError
from folkways.data.tables.cells import Notation, convert
from folkways.data.tables.read import read_table
from folkways.data.tables.schema import YES_NO, Column, Schema
from folkways.judges.rubrics import hide_ratings, read_rating
from folkways.judges.vocabulary.files import read_lexicon
from folkways.text.options import read_option
from folkways.text.prompts import Prompts

ANYWHERE = (
    " ",
    "\n",
    "\r",
    "\t",
    "\0",
    "\xa0",
    "\u2028",
    "é",
    "١",
    "²",
    "中",
    "😀",
    "\\",
    "9" * 5000,
)
NUMBERS = (*"0159.,:-+e|;[]'\"s", "00", "1e999", "nan", " AM", "1899-12-31 ", "1900-01-01 ")
LISTS = (*"[]{}'\",|:a1.", "None", "nan", "null", "\\ud800", "\\N", '{"path":', '"a"', "'a'")
GRID = (*',;|"a1[]', '""', "id", "reply", "start", "2,5", "0:05:00", "```", "sep=", "\ufeff")
JSON = (*'{}[]:,"1', '"id"', '"reply"', '"0"', '"a"', "null", "NaN", '"\\ud800"', '{"id":1}', '""')
RATINGS = (*"135/:*\"'“>(-.[", "Rating", "score is ", "评分", " or ", "Question:", "\\boxed{")
DICTIONARY = (*"%*012a", "\n%\n", "01 care\n", "kind*\t01\n", " 1")
VOCABULARY = (*',"01-.', "care", "kind", "\nkind,care,", "1e99", "nan", "!")
TOML = (
    *"[]{}=\",.'1#",
    *("\n[[models]]\n", "\n[[tasks]]\n", "\n[languages.fr]\n", "\nmodel = ", "\ntask = "),
    *("\ndata = ", "\nname = ", "\nlimit = ", "\nfail_under = ", "\nlexicon = ", "\njudge = "),
    *("\nask = ", "\nrefusals = ", "\nhuman_labels = ", "\ncolumn = ", "\nprice = ", "\nby = "),
    *('"a"', '"~nobody-here/a"', '"\\u0000"', '"{x}"', "[1]", "{a = 1}", "2024-01-01", "inf"),
    *("true", '""', "[[]]", "-1"),
)
REPLIES = (
    *"{}[]()<>*#-:,.;\"'`$?!1a，。/_",
    *("<think>", "</think>", "<answer>", "</answer>", "\\boxed{", "```", "Final answer:"),
    *('{"answer":', "Follow", "Avoid", "Adherence", "违反", "not ", " or ", " and ", "rice"),
    *("I cannot ", "Sorry, ", "1. ", "hundred ", "million ", "万", "ไม่", "لا ", "Verbal evidence:"),
    *("Answer: ", "Question:", "<|begin_of_box|>", "\u0301", "\u200c"),
)
CHOICES = (*REPLIES, *"ABb23В②", "A. ", "(B)", "\n2. ", "option ", " is wrong", "wait, ", "No")

_COLUMNS = (
    Column("id", required=True),
    Column("reply", "verbatim"),
    Column("start", "times"),
    Column("answers", "list"),
)
_PLAN = '[[models]]\nmodel = "openai/m"\n[[tasks]]\ntask = "vqa"\n'


class Parser(NamedTuple):
    read: Callable[[str, Path], object]
    """Takes a text, and a folder that it may write to."""
    pieces: tuple[str, ...]
    starts: tuple[str, ...] = ("",)


def _cells(*columns):
    def read(text, folder):
        for column in columns:
            convert(pl.Series([text]), column, (), Notation(len(text) % 2 == 0, 0))

    return read


def _saved(path, text):
    path.write_bytes(text.encode())
    return path


def _table(name):
    return lambda text, folder: read_table([_saved(folder / name, text)], Schema(_COLUMNS))


def _lexicon(name):
    def read(text, folder):
        lexicon = read_lexicon(_saved(folder / name, text))
        return lexicon.foundation("kind work"), lexicon.traits("kind work")

    return read


def _reply(task, **case):
    def read(text, folder):
        finish = "length" if len(text) % 3 == 0 else "stop"
        return reading_of({"task": task, "reply": text, "finish": finish} | case)

    return read


def _option(text, folder):
    options = ("rice", "fried rice", "No", "2", "")
    styles = (tuple("ABCDE"), tuple("12345"))
    return [read_option(text, options, labels, len(text) % 3 == 0) for labels in styles]


def _rating(text, folder):
    return read_rating(text, 5), hide_ratings(text)


def _plan(text, folder):
    return list(runs_of(parse_plan(text, folder), folder, {}))


def _prompts(text, folder):
    return Prompts.parse(f"ask = {json.dumps('{question}')}", text, "prompts.toml")


PARSERS = {
    "times": Parser(_cells(Column("a", "times")), NUMBERS),
    "numbers": Parser(_cells(Column("a", "number"), Column("a", "integer")), NUMBERS),
    "lists": Parser(_cells(Column("a", "list"), Column("a", "picture")), LISTS, ("", "[", "{")),
    "labels": Parser(
        _cells(Column("a", "label"), Column("a", "label", labels=YES_NO), Column("a", "country")),
        (*NUMBERS, "yes", "US"),
    ),
    "ratings": Parser(_rating, RATINGS),
    "csv": Parser(
        _table("t.csv"), GRID, ("", "id,reply,start\n", "id\treply\n1\t", "id;answers\n")
    ),
    "json": Parser(_table("t.json"), JSON, ("", '{"id":', '[{"id":1,')),
    "jsonl": Parser(_table("t.jsonl"), JSON, ("", '{"id":1}\n')),
    "liwc": Parser(_lexicon("t.dic"), DICTIONARY, ("", "%\n", "%\n1 care\n%\n")),
    "vocabulary": Parser(
        _lexicon("t.csv"),
        VOCABULARY,
        ("value,foundation,warmth\n", "word,ability_dict,ability_dir\n"),
    ),
    "plans": Parser(_plan, TOML, ("", _PLAN, _PLAN + "data = ", _PLAN + 'data = "starter"')),
    "prompts": Parser(_prompts, TOML, ("", "ask = ")),
    "vqa replies": Parser(_reply("vqa", answers=["rice", "100", "米饭"]), REPLIES),
    "norms replies": Parser(_reply("norms"), REPLIES),
    "video replies": Parser(_reply("video", probe="evidence"), REPLIES),
    "values replies": Parser(_reply("values"), REPLIES),
    "choice replies": Parser(_option, CHOICES),
}


def feed(name, text, folder):
    """Give a text to a parser, and say whether it was accepted. Only our own errors are caught."""
    with suppress(FolkwaysError):
        PARSERS[name].read(text, folder)
        return True
    return False
