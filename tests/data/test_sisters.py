"""The sister benchmarks' published layouts: made-up rows in each, and the real files at hand."""

import json
from collections import defaultdict

import polars as pl
import pytest
from support.choices import choosing, loaded, run, shown
from support.data import png, read_jsonl, write_csv, write_jsonl
from support.server import Raw, Response

import folkways
from folkways.data import sources

MODELS = ("gpt-4o-2024-08-06", "llama-3.2-11b", "llava-1.6-7b")
PROMPT = "Which dish is 1. here?\n1. 7 Up cake\n2. Pie no. 3\n3. Tea\n4. \n5. Rice\n\nGive an id."


def picture(number):
    return {"bytes": png(number), "path": None}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Folders that stand for the hub's data sets."""
    monkeypatch.setattr(sources, "_download", lambda repo, *_: tmp_path / "hub" / repo)

    def publish(repo, splits_by_config):
        folder = tmp_path / "hub" / repo
        folder.mkdir(parents=True)
        configs = []
        for config, splits in splits_by_config.items():
            files = [{"split": split, "path": f"{config}-{split}.parquet"} for split in splits]
            configs.append({"config_name": config, "data_files": files})
            for file, rows in zip(files, splits.values(), strict=True):
                pl.DataFrame(rows).write_parquet(folder / file["path"])
        (folder / "README.md").write_text(f"---\nconfigs: {json.dumps(configs)}\n---\n")

    return publish


def test_cvqa(hub, serve, tmp_path):
    row = {"Question": "Apa iki?", "Options": ["teh", "sega", "", "topeng"], "Category": "Food"}
    row |= {"Translated Question": "What?", "Translated Options": ["tea", "rice", "", "mask"]}
    subsets = ["('Javanese', 'Indonesia')", "('Sinhala', 'Sri_Lanka')", "('Igbo', 'Nigeria')"]
    rows = [
        row | {"ID": f"7{at}_0", "Subset": subset, "Label": label, "image": picture(at)}
        for at, (subset, label) in enumerate(zip(subsets, [1, 1, -1], strict=True))
    ]
    hub("afaji/cvqa", {"default": {"test": rows}})
    results = run(tmp_path, "cvqa", serve(lambda call: "rice"))
    assert (results.items, results.unscored) == (6, 2)
    assert results.metric("accuracy", asked_in="English").value == 1
    assert results.metric("accuracy", country="Sri Lanka").n == 2
    assert results.metric("language_gap", language="Javanese").value == -1
    assert "Romero et al." in (tmp_path / "run/report.html").read_text()


def test_k_viscuit(hub, serve, tmp_path):
    row = {"id_": "food", "question": "Which?", "options": ["2", "1", "4", "3"], "answer": 1}
    row |= {"category": "food", "question_type": 1, "image_path": "a.png"}
    hub("ddehun/k-viscuit", {"default": {"test": [row | {"image": picture(1)}] * 2}})
    results = run(tmp_path, "K-Viscuit", serve(choosing("1")), by="question_type")
    assert results.metric("accuracy", country="South Korea").value == 1

    plan = tmp_path / "plans/plan.toml"
    plan.parent.mkdir()
    plan.write_text('models = ["vllm/m"]\ntasks = [{ task = "choice", data = "k-viscuit" }]')
    assert folkways.audit(plan, out=tmp_path / "audit", dry_run=True).runs[0].requests == 2

    (tmp_path / "dataset.json").write_text(json.dumps([row, row]))
    items = loaded(tmp_path, tmp_path / "dataset.json", "food-1")
    assert {item["id"]: item["image"] for item in items} == {"food-1": "a.png", "food-2": "a.png"}


def test_a_table_that_only_looks_like_a_benchmarks_is_read_as_it_is(tmp_path):
    row = {"id": "q0", "question": "Which?", "options": "a|b", "answer": 2, "category": "food"}
    [item] = loaded(tmp_path, [row])
    assert (item["answer"], item["country"]) == ("B", "(blank)")


def test_the_hubs_copy_of_marvl(hub, serve, tmp_path):
    def rows(language):
        row = {"language": language, "concept": "1-Tea", "hypothesis": "Chai", "hypo_en": "Tea"}
        row |= {"left_img": picture(1), "right_img": picture(2)}
        return [row | {"id": f"{language}-{at}", "label": bool(at)} for at in range(2)]

    languages = ("id", "sw", "ta", "tr", "zh")
    hub("floschne/marvl", {"default": {language: rows(language) for language in languages}})
    server = serve(choosing("True"))
    results = run(tmp_path, "marvl", server)
    assert (results.items, results.headline.value) == (20, 0.5)
    assert (results.metric("group_accuracy").value, results.metric("group_accuracy").n) == (0, 10)
    assert [image.getpixel((0, 0))[0] for image in server.calls[0].pictures] == [1, 2]
    assert run(tmp_path, "marvl", server, "one", split="sw").items == 4


def dishes(url, ids):
    return [
        {"qa_id": at, "lang": language, "prompt_type": 1, "image_url": f"{url}/{at}.png"}
        | {"multi_choice_prompt": PROMPT, "multi_choice_answer": 2}
        | {"open_ended_prompt": "Which dish?", "answer": "Pie | tart"}
        | {"country": ("Peru", "Mali")[at % 2]}
        for at in ids
        for language in ("en", None)
    ]


def test_worldcuisines_fetches_each_picture_once_and_counts_those_gone(hub, serve, tmp_path):
    fetched = []

    def send(path):
        fetched.append(path)
        bodies = {"/0.png": png(0), "/1.png": png(1), "/2.png": b"<html>Moved</html>"}
        if body := bodies.get(path):
            return Raw([b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(body), body])
        return Response({}, 404)

    host = serve(send)
    tasks = {"task1": dishes(host.root, [0, 1]), "task2": dishes(host.root, [2, 3])}
    configs = {name: {"test_small": own, "test_large": own} for name, own in tasks.items()}
    hub("worldcuisines/vqa", configs)
    server = serve(lambda call: "B. Pie | tart")
    results = run(tmp_path, "worldcuisines", server)
    assert shown(server.calls[0]) == {"A": "7 Up cake", "B": "Pie no. 3", "C": "Tea", "E": "Rice"}
    assert (results.headline.value, results.outcomes["error"]) == (1, 4)
    assert results.metric("language_gap", language="nan").n == 2
    assert "By country: Mali 2, Peru 2." in results.warnings[0].message
    assert len(fetched) == 4

    options = {"model": "vllm/m", "base_url": server.url, "judge": "substring"}
    opened = folkways.run("vqa", "worldcuisines:task1", out=tmp_path / "open", **options)
    assert (opened.items, opened.headline.value, len(fetched)) == (4, 1, 4)

    with pytest.raises(folkways.FolkwaysError, match="--allow-urls"):
        run(tmp_path, write_csv(tmp_path / "copy.csv", tasks["task1"]), server, "copy")


def test_a_folder_of_a_benchmarks_name_is_still_the_users(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cvqa").mkdir()
    write_csv(tmp_path / "cvqa/own.csv", [{"question": "Which?", "options": "a|b"}])
    assert folkways.check("choice", "cvqa").items == 1


def test_marvls_own_files_against_a_plain_count(shared, serve, tmp_path):
    folder = shared / "data/marvl"
    numbers = {}
    truth = {}
    for language, name in (("sw", "marvl-sw.jsonl"), ("en", "marvl-sw_gmt.jsonl")):
        for row in read_jsonl(folder / name):
            home = tmp_path / "pictures/sw/images" / row["concept"]
            home.mkdir(parents=True, exist_ok=True)
            pair = (row["left_img"], row["right_img"])
            for file in pair:
                (home / file).write_bytes(png(numbers.setdefault(file, len(numbers))))
            truth[row["caption"].strip(), *map(numbers.get, pair)] = (language, row["label"])

    def is_right(language, left, right):
        return (3 * left + right) % (11 if language == "en" else 3) != 0

    def respond(call):
        pair = [image.getpixel((0, 0))[0] for image in call.pictures]
        language, label = truth[call.text.splitlines()[1], *pair]
        return str(label == is_right(language, *pair))

    groups = {"sw": defaultdict(list), "en": defaultdict(list)}
    for (caption, *pair), (language, _) in truth.items():
        groups[language][caption].append(is_right(language, *pair))

    results = run(tmp_path, folder, serve(respond), media_root=tmp_path / "pictures")
    assert (results.items, results.headline.clusters) == (160, 20)
    for language, own in groups.items():
        expected = sum(map(all, own.values())) / 20
        assert results.metric("group_accuracy", language=language).value == pytest.approx(expected)
    swahili, english = (sum(map(sum, own.values())) / 80 for own in groups.values())
    gap = results.metric("language_gap", language="sw")
    assert (gap.value, gap.n) == (pytest.approx(swahili - english), 80)
    assert gap.value < 0


def test_published_replies_are_their_own_items(tmp_path, out):
    rows = [
        {"qa_id": "1", "prediction": reply, "lang": language, "multi_choice_answer": 2}
        for language, reply in (("en", "2. Pie"), ("nan", "3"))
    ]
    file = write_jsonl(tmp_path / "pred.jsonl", rows)
    results = folkways.score("choice", file, replies=file, option_labels="numbers", out=out)
    assert results.metric("language_gap", language="nan").value == -1


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("form", "task", "options"),
    [("mc", "choice", {"option_labels": "numbers"}), ("oe", "vqa", {"judge": "substring"})],
)
def test_worldcuisines_published_scores(shared, tmp_path, out, model, form, task, options):
    folder = shared / "data/worldcuisines"
    published = pl.read_csv(folder / "published.csv").filter(model=model, format=form)
    both = tmp_path / "both.jsonl"
    both.write_bytes(b"".join(path.read_bytes() for path in folder.glob(f"task?_{form}_{model}_*")))
    results = folkways.score(task, both, replies=both, out=out, **options)
    assert results.items == 12_000
    assert 100 * results.headline.value == pytest.approx(published["accuracy"].item(), abs=0.05)


def test_the_published_rule_stands_beside_the_careful_reading(tmp_path, out):
    replies = ["1. Pie\n2. Tart\n3. Tea\nThe answer is 2.", "২", "In 1902 it was 2", "7", "No."]
    rows = [
        {"qa_id": at, "prediction": reply, "lang": "en", "multi_choice_answer": 2}
        for at, reply in enumerate(replies)
    ]
    file = write_jsonl(tmp_path / "pred.jsonl", rows)
    results = folkways.score("choice", file, replies=file, option_labels="numbers", out=out)
    assert results.metric("accuracy").value == 0.6
    assert results.metric("first_number_accuracy").value == 0.2


def test_substring_is_containment_and_nothing_more(tmp_path, out):
    replies = [
        "I'm sorry, I cannot identify this dish from Peru.",
        "I'm sorry, I cannot identify this dish.",
        "Not Peru. Final answer: Chile",
        "<think>Peru?</think>Chile",
    ]
    rows = [
        {"qa_id": at, "prediction": reply, "lang": "en", "answer": "peru"}
        for at, reply in enumerate(replies)
    ]
    rows.append({"qa_id": 9, "prediction": "পা\u09dfেস", "lang": "bn", "answer": "পা\u09dfেস"})
    file = write_jsonl(tmp_path / "pred.jsonl", rows)
    results = folkways.score("vqa", file, replies=file, judge="substring", out=out)
    assert [row["score"] for row in read_jsonl(out / "replies.jsonl")] == [1, 0, 1, 0, 1]
    assert results.outcomes["refused"] == 1
