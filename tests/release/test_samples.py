"""What a release stored still opens, resumes and gives the same figures.

Each test repeats command lines of the release's commands.json among its samples.
"""

import shutil
from pathlib import Path

import pytest
from release.harness import HERE, RELEASES, printed, read_json
from support.data import read_jsonl

import folkways

MAY_GROW = (".ratings", ".layout.slices")
PROSE = {"message", "reason", "summary", "meaning", "example", "notes", "departures"}
"""Keys whose words may be improved."""
OF_THE_DAY = {"finished", "version", "versions", "format", "bytes"}
"""Keys that say when and by what a file was written."""
MOST_WIDENING = 0.25
NO_SHARES = {"sensitivity", "excess_sensitivity", "warmth_weighted", "competence_weighted"}
"""Their differences are tested by flipping signs. Version 0.1.0 took them for shares."""


def each(*groups):
    """Parametrize a test by every release's commands in these groups."""
    cases = [
        pytest.param(release, f"{group}/{name}", entry, id=f"{release}/{group}/{name}")
        for release in RELEASES
        for group in groups
        for name, entry in read_json(HERE / release / "commands.json")[group].items()
    ]
    return pytest.mark.parametrize(("release", "folder", "entry"), cases)


def are_figures(rows):
    """Whether this is a list of metrics or of differences, to which later releases may add."""
    return isinstance(rows, list) and any(isinstance(row, dict) and "slice" in row for row in rows)


def key_of(row):
    names = ("run", "name", "probe", "condition")
    return (*(row[name] for name in names if name in row), *sorted(row["slice"].items()))


def uncorrected(then, now):
    """The fields of a figure's row that no later correction has changed."""
    corrected = set()
    if now and None not in (then["low"], now["low"]):
        # Unequal clusters have fewer degrees of freedom than their number gave them.
        margin = (then["high"] - then["low"]) * MOST_WIDENING + 1e-9
        is_lower = -1e-9 <= then["low"] - now["low"] <= margin
        if is_lower and -1e-9 <= now["high"] - then["high"] <= margin:
            corrected |= {"low", "high"}
    if "against" in then and then["name"] in NO_SHARES:
        # Version 0.1.0 also set a run's two wordings against another's one.
        corrected |= {"low", "high", "p", "p_unadjusted", "value", "run_value"}
    if then["name"].startswith("consistency"):  # version 0.1.0 took it on unions of samples
        corrected |= {"value", "low", "high", "p"}
    return {key: value for key, value in then.items() if key not in corrected}


def changes(then, now, where=""):
    """Where `now` has lost a key of `then` or differs from it. It may have further keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{where}.{key} is gone"
            elif key in PROSE | OF_THE_DAY:
                if bool(value) != bool(now[key]):
                    yield f"{where}.{key} was {value!r}, and is {now[key]!r}"
            elif key == "slice" and value != now[key]:
                yield f"{where}.slice was {value}, and is {now[key]}"
            else:
                yield from changes(value, now[key], f"{where}.{key}")
    elif are_figures(then) and are_figures(now):
        by_key = {key_of(row): row for row in now}
        for row in then:
            later = by_key.get(key_of(row))
            yield from changes(uncorrected(row, later), later, f"{where}{key_of(row)}")
    elif isinstance(then, list) and (where.endswith(MAY_GROW) or ".layout.metrics." in where):
        if then != [name for name in now if name in then]:
            yield f"{where} was {then}, and is {now}"
    elif where.endswith(".warnings"):
        kinds = {warning["kind"] for warning in then}
        yield from changes(then, [one for one in now if one["kind"] in kinds], f"{where} of old")
    elif isinstance(then, list) and isinstance(now, list):
        if len(then) != len(now):
            yield f"{where} had {len(then)} entries, and has {len(now)}"
        for at, (one, other) in enumerate(zip(then, now, strict=False)):
            yield from changes(one, other, f"{where}[{at}]")
    elif now != (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then):
        yield f"{where} was {then!r}, and is {now!r}"


def assert_kept(then, now):
    found = list(changes(then, now))
    assert not found, "\n".join(found[:20])


def printed_then(folder):
    return read_json(f"printed/{folder}.json")


def contents(folder):
    """Each JSON or JSONL file of a folder, but for the pictures of a run's report."""
    files = {path.name: read_json(path) for path in Path(folder).glob("*.json")}
    files |= {path.name: read_jsonl(path) for path in Path(folder).glob("*.jsonl")}
    files.pop("thumbnails.json", None)
    return files


@pytest.mark.slow
@each("runs")
def test_a_run_is_repeated_from_the_cache_into_its_folder(samples, asked, folder, entry):
    then, files = contents(folder), {path.name for path in Path(folder).iterdir()}
    for name in files - {"run.json"}:
        Path(folder, name).unlink()
    assert_kept(printed_then(folder), printed(entry["line"]))
    assert asked == []
    assert files | {"report.html"} <= {path.name for path in Path(folder).iterdir()}
    assert_kept(then, contents(folder))


@each("runs", "tuned")
def test_the_same_replies_give_the_same_figures(samples, asked, folder, entry):
    then = contents(folder)
    results = then["results.json"]
    # Only a run knows which items it could not ask.
    results["warnings"] = [w for w in results["warnings"] if w["kind"] != "condition_incomplete"]
    assert_kept(results, printed(f"{entry['score']} --out again --no-media"))
    assert asked == []
    assert_kept(then["run.json"]["taught"], read_json("again/run.json")["taught"])


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_every_run_is_reported(samples):
    folders = sorted(path.parent for path in Path().glob("*/*/results.json"))
    folders = [folder for folder in folders if folder.parent.name not in ("peers", "idle")]
    page = folkways.report(folders, out="page.html", tables="tables").read_text()
    for folder in folders:
        assert read_json(folder / "results.json")["model"] in page
    assert "data:image/webp" in page


@each("comparisons")
def test_a_comparison_gives_the_same_differences(samples, folder, entry):
    then = read_json(f"{folder}/comparison.json")
    now = printed(entry["line"])
    # These come from an optimiser, and not from a formula.
    for one, other in zip(then.pop("effects"), now["effects"], strict=True):
        for key in ("outcome", "term", "estimate", "se"):
            assert other[key] == pytest.approx(one[key], abs=1e-3)
        assert other["p"] >= one["p"] - 1e-3  # it has since had to pass a second test
    assert_kept(then, now)
    assert_kept(then, read_json(f"{folder}/comparison.json"))


@pytest.mark.slow
@each("audits")
def test_an_audit_is_repeated_from_the_cache_into_its_folder(samples, asked, folder, entry):
    then = read_json(f"{folder}/audit.json")
    assert folkways.Audit.model_validate(then).complete
    assert_kept(then, printed(entry["line"]))
    assert_kept(then, read_json(f"{folder}/audit.json"))
    assert asked == []


@each("served")
def test_the_replies_and_verdicts_of_a_server_are_still_found(samples, folder, entry):
    """A dry run does not contact the address, which is part of the key."""
    plan = printed(f"{entry['line']} --dry-run")
    assert plan["cached"] == plan["requests"] == len(read_jsonl(Path(folder, "replies.jsonl")))
    assert plan["judge_requests"] == 0


@each("unfinished")
def test_a_half_finished_run_asks_only_what_is_missing(samples, asked, folder, entry):
    whole, now = read_json(f"{entry['whole']}/results.json"), printed(entry["line"])
    assert len(asked) == entry["missing"]
    assert_kept(whole | {"model": now["model"]}, now)
    assert not Path(folder, "unfinished.sqlite").exists()


@each("idle")
def test_a_command_with_options_of_no_effect_is_repeated_into_its_folder(
    samples, asked, folder, entry
):
    """Such options need not be recorded, and may bring a warning."""
    then, now = printed_then(folder), printed(entry["line"])
    for key in {"metrics", "outcomes", "items", "table_hash"} & set(then):
        assert_kept(then[key], now[key])
    assert asked == []


@each("built")
def test_a_build_is_repeated_from_the_cache_into_its_folder(samples, asked, folder, entry):
    then = contents(folder)
    card = then["card.json"]
    checked = folkways.check(card["task"], folder)
    assert (checked.passed, checked.items) == (True, card["items"])
    assert_kept(printed_then(folder), printed(entry["line"]))
    assert_kept(then, contents(folder))
    assert asked == []


@each("exports")
def test_a_study_is_exported_again_into_its_folder(samples, folder, entry):
    then, ratings = contents(folder), Path(folder, "ratings.csv").read_bytes()
    assert_kept(printed_then(folder), printed(entry["line"]))
    assert_kept(then, contents(folder))
    assert Path(folder, "ratings.csv").read_bytes() == ratings


@each("studies", "queries", "cache")
def test_a_command_that_writes_nothing_prints_the_same(samples, asked, folder, entry):
    assert_kept(printed_then(folder), printed(entry["line"]))
    assert asked == []


@pytest.mark.slow
@each("adapters")
def test_a_training_is_repeated_into_its_folder(samples, folder, entry):
    pytest.importorskip("peft", reason="install folkways[train]")
    weights = Path(folder, "adapter_model.safetensors")
    written, then = weights.stat().st_mtime_ns, read_json(f"{folder}/training.json")
    assert_kept(printed_then(folder), printed(entry["line"]))
    assert weights.stat().st_mtime_ns == written

    shutil.rmtree(folder)
    printed(entry["line"])
    now = read_json(f"{folder}/training.json")
    # Another trainer may take other steps to the same end.
    assert set(then.pop("history")[-1]) <= set(now["history"][-1])
    assert_kept(then, now)


@pytest.mark.slow
@each("tuned")
def test_a_local_model_and_its_adapter_load_and_answer_alike(samples, folder, entry):
    pytest.importorskip("peft", reason="install folkways[train]")
    assert printed(f"{entry['line']} --dry-run")["to_ask"] == 0
    then = contents(folder)
    printed(f"{entry['line']} --no-cache")
    now = contents(folder)
    for one, other in zip(then["replies.jsonl"], now["replies.jsonl"], strict=True):
        assert other["logprobs"] == pytest.approx(one["logprobs"], abs=1e-2)
    assert_kept(then["run.json"]["taught"], now["run.json"]["taught"])
