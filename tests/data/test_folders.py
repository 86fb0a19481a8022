"""Files are found however their paths are spelled, and our own outputs are not taken for data."""

import unicodedata

import pytest
from support.data import make_data, png, run
from support.server import rightly

import folkways
from folkways.data.media import Locator, escapes, files_in
from folkways.data.sources import find_source

CAFE_APART = unicodedata.normalize("NFD", "café")


def names_in(folder):
    return [file.name for file in files_in(folder, [".png"])]


@pytest.mark.parametrize(
    "name",
    [
        "Screenshot 2024-05-01 at 9.41.07\u202fAM.png",
        "a\u00a0b/c d.png",
        f"{CAFE_APART}/thé.png",
        f"thé/{CAFE_APART} é.png",
    ],
)
@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_path_with_other_spaces_or_accents_is_found(tmp_path, name, is_absolute):
    (tmp_path / "café").mkdir()  # a namesake, which does not hold the file
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(png(7))
    cell = str(tmp_path / name) if is_absolute else name
    assert folkways.check("vqa", make_data(tmp_path, 1, lambda _: {"image": cell})).passed


def test_a_link_out_of_a_download_is_refused_under_any_spelling(tmp_path):
    root = tmp_path / "set"
    root.mkdir()
    (tmp_path / "private.png").touch()
    (root / "a\u202fb.png").symlink_to(tmp_path / "private.png")
    assert escapes("a b.png", Locator().locate("a b.png", root), root)


def test_linked_folders_are_read_once_and_loops_end(tmp_path, caplog):
    for name in ("photos/own/a.png", "photos/.folkways-b.png", "disk/c.png", "beside.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    links = {
        "photos/linked": "disk",
        "photos/alias": "photos/own",
        "photos/own/loop": "photos",
        "photos/up": ".",
        "disk/back": "photos",
        "photos/unplugged": "nowhere",
        "photos/itself": "photos/itself",
    }
    for link, target in links.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert names_in(tmp_path / "photos") == ["linked/c.png", "own/a.png"]
    assert "unplugged is left out, as it is a link to nothing" in caplog.text


def test_a_linked_table_counts_as_a_split_but_does_not_rival_the_folders_own(tmp_path):
    own = make_data(tmp_path / "set", 1)
    linked = make_data(tmp_path / "disk", 1)
    (tmp_path / "set/images").symlink_to(linked.parent)
    assert find_source(str(own.parent)).files == [own]
    (tmp_path / "set/images").rename(tmp_path / "set/test")
    own.rename(own.with_name("train.csv"))
    assert find_source(str(own.parent)).files == [own.parent / "test" / linked.name]


def test_our_outputs_inside_a_data_folder_are_not_data(serve, data):
    folder = data.parent
    server = serve(rightly)
    run(folder, server, folder / "run", export=folder / "replies.csv")
    run(folder, server, folder / "runs/test", model="openai/n", export=folder / "board.json")
    runs = [folder / "run", folder / "runs/test"]
    folkways.compare(runs, out=folder / "comparison")
    folkways.report(runs, out=folder / "page.html", tables=folder / "paper")
    folkways.rate("new", folder / "study", task="vqa", data=folder)
    plan = folder / "plan.toml"
    plan.write_text(
        f'models = ["openai/m", "openai/n"]\nbase_url = "{server.url}"\n'
        '[[tasks]]\ntask = "vqa"\ndata = "."\n'
    )
    folkways.audit(plan, out=folder / "audit")
    (folder / ".folkways-files.json").write_text("{}")

    asked = len(server.calls)
    assert run(folder, server, folder / "run").complete
    assert len(server.calls) == asked
    assert find_source(str(folder)).files == [data]
    assert names_in(folder) == sorted(path.name for path in folder.glob("*.png"))


def test_a_users_file_with_one_of_our_names_hides_nothing(tmp_path):
    (tmp_path / "day1").mkdir()
    (tmp_path / "day1/run.json").write_text('{"distance": 5}')
    (tmp_path / "day1/a.png").touch()
    assert names_in(tmp_path) == ["day1/a.png"]


def test_a_set_built_inside_a_folder_counts_only_where_it_is_alone(tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    (folder / "a.png").write_bytes(png(1, (200, 200)))
    built = folkways.build("vqa", folder, out=folder / "set", country="Peru")
    assert names_in(folder) == ["a.png"]
    assert find_source(str(folder)).files == [built.path / "metadata.jsonl"]
    own = make_data(folder, 1)
    assert find_source(str(folder)).files == [own]
