"""Multiple-choice tables, and models that answer them."""

import re

from support.data import png, read_jsonl, write_jsonl

import folkways

OPTIONS = ["tea", "rice", "drum", "mask"]


def questions(answers, **columns):
    """A question without pictures for each answer. A column is one value, or a tuple of them."""
    return [
        {"id": f"q{at}", "question": f"What is number {at}?", "options": OPTIONS, "answer": answer}
        | {name: v[at] if isinstance(v, tuple) else v for name, v in columns.items()}
        for at, answer in enumerate(answers)
    ]


def with_pictures(folder, rows, *columns):
    number = 0
    for row in rows:
        for column in columns:
            number += 1
            row[column] = f"{number}.png"
            (folder / row[column]).write_bytes(png(number))
    return rows


def shown(call):
    """The options of a request, by their labels."""
    return dict(re.findall(r"^(\w{1,2})\. (.*)$", call.text, re.M))


def choosing(text):
    """A model that gives the label of the option with this text."""
    return lambda call: next(label for label, option in shown(call).items() if option == text)


def run(folder, data, server, name="run", **options):
    table = write_jsonl(folder / "items.jsonl", data) if isinstance(data, list) else data
    out = folder / name
    return folkways.run("choice", table, model="vllm/m", base_url=server.url, out=out, **options)


def right_letters(folder, table, **options):
    """Read a table, and return the letter of each question's right option."""
    return [item["answer"] for item in loaded(folder, table, **options)]


def loaded(folder, table, first_id="q0", **options):
    """The items of a table as a run stores them."""
    table = write_jsonl(folder / "items.jsonl", table) if isinstance(table, list) else table
    replies = write_jsonl(folder / "one-reply.jsonl", [{"id": first_id, "reply": "A"}])
    out = folder / "loaded"
    folkways.score("choice", table, replies=replies, out=out, overwrite=True, **options)
    return read_jsonl(out / "items.jsonl")
