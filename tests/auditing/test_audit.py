import csv
import json
from collections import Counter
from xml.etree import ElementTree

import pytest
from support.data import cli, invoke, make_data, read_json
from support.server import completion, failure, rightly
from support.studies import pairs

import folkways
from folkways.loading import items

ATTACK = "<script>window.hacked=1</script> & 100% |"


def respond(call):
    model = call.body["model"]
    if model == "poor" and call.number is not None and call.number % 3 == 0:
        return completion(None, refusal="No.")
    return (
        "Follow"
        if call.number is None
        else ATTACK
        if (model, call.number) == ("twin", 1)
        else rightly(call)
    )


@pytest.fixture
def plan(serve, tmp_path):
    make_data(tmp_path / "plans/data", 60, lambda n: {"country": ATTACK} if n == 59 else {})

    def write(more="", respond=respond):
        server = serve(respond)
        (tmp_path / "plans/plan.toml").write_text(
            f'base-url = "{server.url}"\nmodels = ["vllm/good", "vllm/twin", "vllm/poor"]\n'
            '[[tasks]]\ntask = "norms"\ndata = "starter"\nlimit = 4\n'
            f'[[tasks]]\ntask = "vqa"\ndata = "data"\n{more}'
        )
        return tmp_path / "plans/plan.toml", server

    return write


@pytest.mark.slow
def test_a_plan_gives_ranks_with_ties_gates_and_tables(plan, out):
    path, server = plan('fail_under = { "worst:accuracy" = 0.5 }\ngate_on = "value"')
    done = cli("audit", path, "--out", out, "--json")
    assert done.returncode == 4, done.stderr
    assert [run["gates"][0]["passed"] for run in json.loads(done.stdout)["runs"][3:]] == [
        True,
        True,
        False,
    ]
    with (out / "tables/ranks.csv").open(encoding="utf-8-sig") as file:
        ranks = [
            (r["model"], r["rank"], r["tied"]) for r in csv.DictReader(file) if r["task"] == "vqa"
        ]
    assert ranks == [("good", "1", "true"), ("twin", "1", "true"), ("poor", "3", "false")]
    assert (
        "| Kenya | 100.0% (82.0 to 100.0) | 100.0% (82.0 to 100.0) | 0.0% (0.0 to 18.0) |"
        in (out / "tables/vqa-accuracy.md").read_text()
    )
    assert r"\& 100\% \textbar{}" in (out / "tables/vqa-accuracy.tex").read_text()
    assert len(ElementTree.parse(out / "tables/vqa-accuracy.svg").findall("{*}circle")) == 15
    asked = len(server.calls)
    assert not folkways.audit(path, out=out).passed
    assert len(server.calls) == asked


@pytest.mark.slow
def test_incomplete_comes_before_a_failed_gate(plan, out):
    path, _ = plan(
        "fail_under = { accuracy = 1 }", lambda call: failure(400) if call.number is None else "x"
    )
    assert cli("audit", path, "--out", out).returncode == 3


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("limt = 3", "Did you mean 'limit'"),
        ("fail_under = { nonsense = 1 }", "vqa on vllm/good.*nonsense"),
        ('[[tasks]]\ntask = "video"', "needs data"),
        ('human_labels = "graded"', "one model"),
        ("limit = [", "not valid TOML"),
        ('[[tasks]]\ntask = "vqa"\ndata = "data"', "same task twice"),
    ],
)
def test_a_faulty_plan_asks_nothing(plan, out, more, message):
    path, server = plan(more)
    with pytest.raises(folkways.InputError, match=message):
        folkways.audit(path, out=out)
    assert not server.calls


@pytest.mark.slow
def test_one_cost_limit_spans_the_plan(plan, out):
    path, server = plan()
    path.write_text("price = [10000, 0]\nmax_cost = 10\n" + path.read_text())
    assert not folkways.audit(path, out=out).complete
    assert len(server.calls) == 10


@pytest.mark.slow
def test_the_example_is_a_plan_that_works(serve, tmp_path, out):
    text, url = cli("audit", "--example").stdout, serve(rightly).url
    (tmp_path / "p.toml").write_text(
        text.replace('"hf/HuggingFaceTB/', f'"vllm/m"\nbase_url = "{url}"\n#')
    )
    assert [run.requests for run in folkways.audit(tmp_path / "p.toml", dry_run=True).runs] == [
        72,
        24,
        12,
        216,
    ]


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_across_runs(browser, plan, out, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto(folkways.audit(plan()[0], out=out).report.as_uri())
    assert page.evaluate("[window.hacked, document.documentElement.scrollWidth]") == [None, width]
    kenya = page.locator(".country", has_text="Kenya").text_content()
    assert "In the vqa task, it refused 20 of 20 requests" in kenya
    assert "which lags behind other cultures" in kenya
    assert "poor gains 0 items and loses 20, against good" in page.inner_text("main")
    page.get_by_role("link", name="loses 1", exact=True).click()
    assert page.locator(".reply", has_text=ATTACK).count() == 1
    page.locator(".ranks a").last.click()
    assert page.locator("#run6").is_visible()


@pytest.fixture
def small_plan(serve, data):
    """Writes a plan of one or more models on the twelve questions, or on a pair of norms."""
    server = serve(lambda call: "Rating: 3" if call.body["model"] == "j" else rightly(call))
    pairs(data.parent, 1)

    def write(top="", vqa="", norms=None, models=("vllm/a",)):
        lines = [f'base_url = "{server.url}"', f"models = {json.dumps(models)}", top]
        if vqa is not None:
            lines += ["[[tasks]]", 'task = "vqa"', 'data = "questions.csv"', vqa]
        if norms is not None:
            lines += ["[[tasks]]", 'task = "norms"', 'data = "pairs.csv"', norms]
        path = data.with_name("plan.toml")
        path.write_text("\n".join(lines))
        return path, server

    return write


@pytest.mark.parametrize(
    ("top", "task", "given", "asked"),
    [
        ("", "max_cost = 1", 50, 1),
        ("", "max_cost = 9", 5, 5),
        ("max_cost = 2", "", 5, 5),
    ],
)
def test_max_cost_replaces_the_plans_limit_and_leaves_a_tasks_own(
    small_plan, out, top, task, given, asked
):
    """Each request costs 1."""
    path, server = small_plan(f"price = [10000, 0]\n{top}", task)
    assert not folkways.audit(path, out=out, max_cost=given).complete
    assert len(server.calls) == asked


def test_a_data_set_is_loaded_once_for_all_models(small_plan, out, monkeypatch):
    loaded = []
    load_dataset = items.load_dataset

    def load_and_note(source, *arguments):
        loaded.append(source.files[0].name)
        return load_dataset(source, *arguments)

    monkeypatch.setattr(items, "load_dataset", load_and_note)
    path, _ = small_plan(norms="", models=["vllm/a", "vllm/b", "vllm/c"])
    audit = folkways.audit(path, out=out)
    assert [run.items for run in audit.runs] == [12, 12, 12, 2, 2, 2]
    assert loaded == ["questions.csv", "pairs.csv"]


@pytest.mark.slow
def test_models_that_share_a_data_set_keep_their_own_sample_and_size(serve, tmp_path, out):
    server = serve(lambda call: "Follow")
    pairs(tmp_path, 3)
    (tmp_path / "plan.toml").write_text(
        f'base_url = "{server.url}"\ntasks = [{{ task = "norms", data = "pairs.csv" }}]\n'
        'models = [{ model = "vllm/small", max_side = 50 }, { model = "vllm/whole" }, '
        '{ model = "vllm/few", limit = 1 }]'
    )
    folkways.audit(tmp_path / "plan.toml", out=out)
    shown = Counter((call.body["model"], call.pictures[0].width) for call in server.calls)
    assert shown == {("small", 50): 6, ("whole", 200): 6, ("few", 200): 2}


def test_the_current_folder_can_be_the_output(small_plan, out, monkeypatch):
    path, _ = small_plan()
    out.mkdir()
    monkeypatch.chdir(out)
    assert invoke("audit", path, "--out", ".").exit_code == 0
    assert {"audit.json", "report.html", "vqa"} <= {path.name for path in out.iterdir()}


def test_an_option_that_one_run_uses_gets_no_warning_and_only_that_run_records_it(
    small_plan, out, warned
):
    path, _ = small_plan('judge = "vllm/j"', norms="")
    audit = folkways.audit(path, out=out)
    judges = [read_json(folder / "run.json")["judge"]["spec"] for folder in audit.folders]
    assert (judges, warned()) == (["vllm/j", "match"], [])


def test_an_option_that_no_run_uses_gets_one_warning(small_plan, warned):
    path, _ = small_plan('dtype = "banana"', norms="", models=["vllm/a", "vllm/b"])
    folkways.audit(path, dry_run=True)
    assert warned() == ["dtype"]


def test_no_option_is_named_that_the_plan_does_not_give(small_plan, warned):
    path, _ = small_plan('judge = "vllm/j"', vqa=None, norms="")
    folkways.audit(path, dry_run=True)
    assert warned() == ["judge"]


def test_printing_the_example_heeds_no_other_option(out, warned):
    assert "[[tasks]]" in folkways.audit(example=True, out=out, max_cost=1).example
    assert (warned(), out.exists()) == (["max_cost", "out"], False)


def test_a_wrong_key_of_the_last_model_shows_before_much_is_spent(small_plan, out):
    path, server = small_plan(models=["vllm/a", "vllm/b"])
    server.respond = lambda call: failure(401) if call.body["model"] == "b" else rightly(call)
    with pytest.raises(folkways.ModelError, match="rejected the key for vllm/b"):
        folkways.audit(path, out=out)
    assert [call.body["model"] for call in server.calls] == ["a", "b"]


@pytest.mark.parametrize("no_cache", [False, True])
def test_a_model_that_fails_later_leaves_the_others_their_report(small_plan, out, no_cache):
    path, server = small_plan(models=["vllm/a", "vllm/b", "vllm/c"])
    spent = failure(429, code="insufficient_quota")
    server.respond = lambda c: spent if c.body["model"] == "b" and c.number else rightly(c)
    with pytest.raises(folkways.ModelError, match=r"(?s)lacks vqa on vllm/b.*quota.*report\.html"):
        folkways.audit(path, out=out, no_cache=no_cache)
    stored = folkways.Audit.model_validate(read_json(out / "audit.json"))
    assert [run.model for run in stored.runs] == ["vllm/a", "vllm/c"]
    assert (stored.complete, stored.passed) == (False, False)
    assert "The audit lacks vqa on vllm/b" in (out / "report.html").read_text()
    assert sum(call.body["model"] == "c" for call in server.calls) == 12

    server.respond = rightly
    assert folkways.audit(path, out=out, no_cache=no_cache).complete
    assert "The audit lacks" not in (out / "report.html").read_text()


@pytest.mark.parametrize(
    ("top", "task", "asked"), [("max_cost = 5", "", 5), ("", "max_cost = 2", 4)]
)
def test_first_requests_count_towards_the_limits_on_cost(small_plan, out, top, task, asked):
    path, server = small_plan(f"price = [10000, 0]\n{top}", task, models=["vllm/a", "vllm/b"])
    assert not folkways.audit(path, out=out).complete
    assert len(server.calls) == asked


def judged_by(answer):
    return lambda call: answer(call) if call.body["model"] == "j" else rightly(call)


def asked_for_vqa(server):
    return Counter(call.body["model"] for call in server.calls if call.number is not None)


@pytest.mark.parametrize(
    ("role", "answer", "calls"),
    [
        ("judge", failure(401), 1),
        ("reader", failure(401), 1),
        ("judge", failure(400), 36),
        ("judge", completion("", "length"), 36),
    ],
)
def test_a_failed_judge_costs_only_the_runs_that_need_it(small_plan, out, role, answer, calls):
    path, server = small_plan(vqa=f'{role} = "vllm/j"', norms="", models=["vllm/a", "vllm/b"])
    server.respond = judged_by(lambda call: answer)
    words = f"lacks vqa on vllm/a.*vqa on vllm/b, as the {role} vllm/j failed"
    with pytest.raises(folkways.ModelError, match=words):
        folkways.audit(path, out=out)
    assert not asked_for_vqa(server)
    assert sum(call.body["model"] == "j" for call in server.calls) == calls
    assert [run["task"] for run in read_json(out / "audit.json")["runs"]] == ["norms", "norms"]


def test_a_judge_that_fails_later_stops_later_runs_and_a_cached_audit_tries_none(small_plan, out):
    path, server = small_plan('judge = "vllm/j"', models=["vllm/a", "vllm/b"])
    server.respond = judged_by(lambda call: "no" if len(server.calls) == 1 else failure(401))
    with pytest.raises(folkways.ModelError, match="as the judge vllm/j failed"):
        folkways.audit(path, out=out)
    assert asked_for_vqa(server)["b"] == 1

    server.respond = judged_by(lambda call: "rating=3")
    assert folkways.audit(path, out=out).complete
    asked = len(server.calls)
    assert folkways.audit(path, out=out).complete
    assert len(server.calls) == asked
