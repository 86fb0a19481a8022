from folkways.tasks.registry import find_task, task_names
from folkways.text.prompts import Prompts


def test_a_changed_prompt_shows_here_because_it_changes_every_score():
    versions = {name: Prompts.parse(find_task(name).prompts).version for name in task_names()}
    assert versions == {
        "choice": "0b9fcb4e6838",
        "norms": "8916aa323b38",
        "video": "ca8e012367a3",
        "vqa": "2d838a41ebb7",
        "values": "cf27990d131b",
    }


def test_so_does_a_changed_further_wording():
    tasks = ("choice", "norms", "video", "vqa")
    versions = [Prompts.parse(find_task(name).prompts, wordings=5).version for name in tasks]
    assert versions == ["506645ebdc42", "d489b2575306", "c4cace99247a", "b040d7f9fcdd"]


def test_a_users_change_changes_the_version():
    wording = find_task("vqa").prompts
    assert Prompts.parse(wording, 'blind = ""').version != Prompts.parse(wording).version
