"""The demo on a server, and what its ways of asking need of one."""

from pathlib import Path

import pytest

import folkways
from folkways.benchmarks.values.task import Values
from folkways.evaluation.selection import demo_table


def test_the_demos_values_are_rows_of_the_starter_set():
    part = Path(demo_table(Values)).read_text("utf-8").splitlines()
    assert len(part) == 41
    assert set(part) < set(Values.about.starter.read_text("utf-8").splitlines())


@pytest.mark.slow
def test_a_server_generates_and_each_task_has_enough_to_say_something(serve, out):
    def reply(call):
        if "Adherence/Violation" in call.text or "遵守/违反" in call.text:
            return "Adherence"
        return "duty, faith" if "moral" in call.text else "Follow"

    demo = folkways.demo(model="vllm/m", base_url=serve(reply).url, out=out)
    kinds = {run.task: {one.kind for one in run.warnings} for run in demo.runs}
    assert all("starter" in own and "asked_otherwise" not in own for own in kinds.values())
    assert "constant_answer" in kinds["norms"] & kinds["video"]
    assert '"cannot_see"' in (demo.folders[3] / "results.json").read_text()


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        ("values", {"answer_mode": "prefill"}, "prefill needs a local model"),
        ("norms", {"answer_mode": "prefill"}, "norms task has no --answer-mode prefill"),
        ("video", {"answer_mode": "likelihood", "probe": "norm"}, "probe norm of video has no"),
    ],
)
def test_a_mode_that_cannot_be_had_is_refused(task, options, message, serve, out):
    server = serve(lambda call: "")
    with pytest.raises(folkways.InputError, match=message):
        folkways.run(task, "starter", model="vllm/m", base_url=server.url, out=out, **options)
    assert not server.calls


def test_one_label_for_all_of_a_countrys_clips_is_reported(serve, out):
    def reply(call):
        return "遵守" if "遵守" in call.text else ("Adherence", "Violation")["thanks" in call.text]

    options = {"condition": "transcript", "probe": "classify", "base_url": serve(reply).url}
    results = folkways.run("video", "starter", model="vllm/m", out=out, **options)
    [message] = [one.message for one in results.warnings if one.kind == "constant_answer"]
    assert "'adherence' for China." in message
