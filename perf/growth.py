"""How six commands grow: with ten times the items, and with 200 cultures in place of 11."""

import csv
import json
import multiprocessing
import os
import random
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from measuring import FOLKWAYS, measure_processor

# A size is a number of items and of cultures. Each pair of sizes has the most that time or memory
# may grow between them. More cultures bring more languages, whose dictionaries load once each.
MOST_GROWTH = {((2_000, 11), (20_000, 11)): 10.0, ((4_000, 11), (4_000, 200)): 1.75}
RATERS = 3
COMMANDS = {
    "check": "check vqa items.csv",
    "score": "score vqa items.csv --replies one.csv --out one",
    "compare": "compare one other --out compared",
    "report": "report one other --out report.html",
    "agreement": "agreement ratings.csv --by country",
    "rate export": "rate export study --out exported",
}
WORDS = ("tea", "rice", "drum", "mask", "robe", "bread", "kite", "lamp", "boat", "hat", "soup")


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_items(folder, count, cultures, rng):
    """Each item has a small picture, a question and an answer of its own."""
    import pycountry
    from PIL import Image

    countries = sorted(country.name for country in pycountry.countries)[:cultures]
    items = []
    for at in range(count):
        Image.frombytes("RGB", (16, 16), rng.randbytes(768)).save(folder / f"{at}.png")
        items.append(
            {
                "id": f"item{at}",
                "image": f"{at}.png",
                "question": f"What is number {at} called?",
                "answers": f"{rng.choice(WORDS)} no{at}",
                "country": countries[at % cultures],
                "facet": rng.choice(("food", "drink", "clothing")),
            }
        )
    write_csv(folder / "items.csv", items)
    return items


def answer(item, rng):
    """The right answer six times in ten, and else free text that hardly ever comes twice."""
    return item["answers"] if rng.random() < 0.6 else f"{rng.choice(WORDS)} x{rng.randrange(10**6)}"


def write_study(folder, items, rng):
    """Store the ratings in one step, since the site would wait for the disk after each."""
    import folkways
    from folkways.rating.study import Study

    # Ten items share a picture, as making a study takes long over each one.
    drafts = [item | {"image": f"{at // 10}.png"} for at, item in enumerate(items)]
    write_csv(folder / "drafts.csv", drafts)
    folkways.rate("new", folder / "study", task="vqa", data=folder / "drafts.csv")
    with closing(Study(folder / "study")) as study:
        raters = {
            culture: [study.join(culture, "en", None).name for _ in range(RATERS)]
            for culture in study.cultures
        }
        by_id = {item["id"]: item for item in items}
        with study.store.transaction():
            for unit in study.store.units():
                for rater in raters[unit.culture]:
                    answers = json.dumps({"answer": answer(by_id[unit.rows[0]["id"]], rng)})
                    row = (unit.id, rater, "rate", answers, 5.0)
                    study.store.query("INSERT INTO ratings VALUES (NULL, ?, ?, ?, ?, ?)", *row)


def write(folder, count, cultures):
    import folkways

    rng = random.Random(0)
    items = write_items(folder, count, cultures, rng)
    for name in ("one", "other"):
        replies = [{"id": item["id"], "reply": answer(item, rng)} for item in items]
        write_csv(folder / f"{name}.csv", replies)
    folkways.score("vqa", folder / "items.csv", replies=folder / "other.csv", out=folder / "other")
    ratings = [
        {"item": item["id"], "rater": rater, "label": answer(item, rng), "country": item["country"]}
        for item in items
        for rater in range(RATERS)
    ]
    write_csv(folder / "ratings.csv", ratings)
    write_study(folder, items, rng)


def measure_all(count, cultures):
    """Each command's processor seconds and megabytes."""
    with tempfile.TemporaryDirectory() as name:
        os.environ["FOLKWAYS_CACHE"] = name
        # A command's peak would include the memory of a large parent.
        writer = multiprocessing.Process(target=write, args=(Path(name), count, cultures))
        writer.start()
        writer.join()
        return {
            command: measure_processor(FOLKWAYS, *arguments.split(), cwd=name)
            for command, arguments in COMMANDS.items()
        }


def main():
    found = {size: measure_all(*size) for sizes in MOST_GROWTH for size in sizes}
    print("command", *(f"{count:,} items, {many} cultures" for count, many in found), sep=" | ")
    too_fast = []
    for command in COMMANDS:
        cells = ["{:.1f} s, {:,.0f} MB".format(*figures[command]) for figures in found.values()]
        print(command, *cells, sep=" | ")
        for (small, large), most in MOST_GROWTH.items():
            pairs = zip(found[large][command], found[small][command], strict=True)
            if any(grown > most * usual for grown, usual in pairs):
                too_fast.append(command)
    if too_fast:
        sys.exit(f"Growing faster than their work: {', '.join(dict.fromkeys(too_fast))}.")


if __name__ == "__main__":
    main()
