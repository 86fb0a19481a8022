import numpy as np
import pytest
from PIL import Image
from support.data import make_data, read_jsonl

import folkways
from folkways.training.target import commonest


def texts(turn):
    return "\n".join(part["text"] for part in turn["content"] if part["type"] == "text")


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("vqa", {"max_side": 64}),
        ("norms", {"max_side": 64}),
        ("choice", {"max_side": 64, "option_labels": "numbers"}),
        ("video", {"max_side": 64, "frames": 2}),
    ],
)
def test_what_is_taught_is_what_a_run_asks_and_credits(serve, tmp_path, out, task, options):
    (tmp_path / "system.txt").write_text("Be brief.")
    options = options | {"limit": 6, "system": tmp_path / "system.txt"}
    chats = read_jsonl(folkways.train("starter", task=task, export=tmp_path / "c.jsonl", **options))

    def respond(call):
        shown = [np.asarray(picture.convert("RGB"), float) for picture in call.pictures]

        def distance(chat):
            files = (np.asarray(Image.open(tmp_path / name), float) for name in chat["images"])
            return sum(abs(one - other).mean() for one, other in zip(shown, files, strict=True))

        alike = [chat for chat in chats if texts(chat["prompt"][-1]) == call.text]
        chat = min(alike, key=distance)
        assert distance(chat) < 5
        assert texts(chat["prompt"][0]) == call.body["messages"][0]["content"]
        return texts(chat["completion"][0])

    options |= {"probe": "classify"} if task == "video" else {}
    asking = {"model": "vllm/m", "base_url": serve(respond).url, "out": out, "no_media": True}
    results = folkways.run(task, "starter", **asking, **options)
    assert (results.complete, results.items) == (True, len(chats))
    assert results.metric("accuracy").value == 1


def test_the_commonest_reference_is_taught_and_an_item_without_one_is_left_out(tmp_path, caplog):
    answers = {0: {"answers": "cup|tea|tea"}, 1: {"answers": ""}}
    data = make_data(tmp_path / "data", 3, lambda number: answers.get(number, {}))
    chats = read_jsonl(folkways.train(data, task="vqa", export=tmp_path / "c.jsonl"))
    assert [texts(chat["completion"][0]) for chat in chats] == ["tea", "thing2"]
    assert "Left out 1 item with no answer" in caplog.text


def test_an_export_replaces_no_one_elses_file(data, tmp_path):
    (tmp_path / "mine.jsonl").write_text("{}")
    with pytest.raises(folkways.InputError, match="did not write"):
        folkways.train(data, task="vqa", export=tmp_path / "mine.jsonl", overwrite=True)


def test_values_has_nothing_to_teach(tmp_path):
    with pytest.raises(folkways.InputError, match="no right answer"):
        folkways.train("starter", task="values", export=tmp_path / "c.jsonl")


def test_a_whole_number_is_taught_without_a_decimal_point():
    assert [commonest(cell) for cell in (3.0, 0.0, 2.5, "3.0")] == ["3", "0", "2.5", "3.0"]


def test_a_tests_questions_without_pictures_are_excluded(tmp_path):
    header = "question,A,B,answer,country\n"
    (tmp_path / "test.csv").write_text(f"{header}Which drink?,Tea,Zobo,B,Nigeria\n")
    rows = "which  drink?,Zobo,Tea,A,Nigeria\nWhich drink?,Kunu,Ale,A,Nigeria\n"
    (tmp_path / "train.csv").write_text(header + rows)
    options = {"task": "choice", "exclude": tmp_path / "test.csv", "export": tmp_path / "c.jsonl"}
    [chat] = read_jsonl(folkways.train(tmp_path / "train.csv", **options))
    assert "Kunu" in texts(chat["prompt"][-1])
