import html
import math

import pytest
from scipy import stats
from support.data import invoke, make_data, read_json, write_csv
from support.server import failure, rightly

import folkways

# Of every ten questions, how many each model knows.
KNOWS = {"small": 2, "middle": 4, "large": 9, "twin": 2}
SMALL = 'model = "vllm/small", size = 1, family = "F<i>", group = "open"'
MIDDLE = 'model = "vllm/middle", size = 2, family = "f<i>", group = "Open"'
LARGE = 'model = "vllm/large", size = 4, family = "F<i>", group = "closed"'


def by_skill(call):
    return rightly(call) if call.number // 3 % 10 < KNOWS[call.body["model"]] else "no idea at all"


@pytest.fixture
def plan(serve, tmp_path):
    def write(*models, respond=by_skill, items=60, edit=lambda n: {}, top="", task="vqa"):
        make_data(tmp_path / "data", items, edit)
        listed = ", ".join(f"{{ {model} }}" for model in models)
        path = tmp_path / "plan.toml"
        path.write_text(
            f'base_url = "{serve(respond).url}"\nmodels = [{listed}]\n{top}\n'
            f'tasks = [{{ task = "{task}", data = "data" }}]'
        )
        return path

    return write


def find(audit, kind, **where):
    return next(one for one in audit.analyses if (one.kind, one.slice) == (kind, where))


def test_each_claim_is_a_record_and_a_sentence_with_its_limit(plan, out):
    done = invoke("audit", plan(SMALL, MIDDLE, LARGE), "--out", out)
    audit = folkways.Audit.model_validate(read_json(out / "audit.json"))
    size, mean, best = (find(audit, kind) for kind in ("size", "group_mean", "group_best"))
    assert [size.value, mean.value, best.value] == pytest.approx([0.35, -0.6, -0.5])
    assert [size.verdict, mean.verdict, best.verdict] == ["helps", "trails", "trails"]
    assert best.message.startswith(
        "The best closed model leads the best open model in accuracy: +50.0"
    )
    assert "(open: small, middle; closed: large)" in mean.limit

    kenya = find(audit, "group_mean", country="Kenya")
    assert (kenya.n, kenya.value) == (20, pytest.approx(-0.6))
    assert "after Holm's correction" in kenya.message
    printed = " ".join(done.output.split())
    page = (out / "report.html").read_text("utf-8")
    assert all(one.message in printed and one.limit in printed for one in (size, mean, best, kenya))
    assert mean.message in html.unescape(page)
    assert "Size helps in F&lt;i&gt;" in page


def test_a_lead_in_one_country_is_corrected_for_the_others(plan, out):
    """Kenya has eight wins in twenty, and the other two countries none."""

    def respond(call):
        is_right = call.body["model"] == "large" and call.number % 3 == 0 and call.number < 24
        return rightly(call) if is_right else "wrong"

    audit = folkways.audit(plan(SMALL, LARGE, respond=respond), out=out)
    t = 0.4 / math.sqrt((10 - 8**2 / 22) / 21 / 22)
    assert find(audit, "group_mean", country="Kenya").p == pytest.approx(3 * 2 * stats.t.sf(t, 19))
    assert find(audit, "group_mean", country="Japan").verdict == "undecided"


@pytest.mark.parametrize(("size", "verdict"), [(2, "undecided"), (512, "no_help")])
def test_size_is_of_no_help_only_where_a_gain_is_ruled_out(plan, out, size, verdict):
    twin = f'model = "vllm/twin", family = "F<i>", size = {size}'
    found = find(folkways.audit(plan(SMALL, twin), out=out), "size")
    assert (found.value, found.verdict) == (0, verdict)
    assert "score from 20.0% to 20.0%" in found.limit


def test_one_models_sample_is_weighted_and_an_error_counts_for_nobody(plan, out):
    def respond(call):
        if call.body["model"] == "small":
            return failure(400) if call.number == 0 else "wrong"
        return rightly(call) if call.number < 10 else "wrong"

    def country(number):
        return {"country": "Kenya" if number < 10 else "Japan"}

    path = plan(SMALL, f"{LARGE}, limit = 20", respond=respond, items=50, edit=country)
    found = find(folkways.audit(path, out=out), "group_mean")
    assert (found.n, found.value) == (19, pytest.approx(-9 / 49))
    assert "ended in an error" in found.limit


def test_peoples_verdicts_replace_a_judge_that_misses_one_models_answers(plan, out, tmp_path):
    for name in ("small", "large"):
        verdicts = [{"id": f"item{at}", "correct": "yes"} for at in range(60)]
        write_csv(tmp_path / f"vllm-{name}.csv", verdicts)
    path = plan(SMALL, LARGE, top='human_labels = "{model}.csv"')
    found = find(folkways.audit(path, out=out), "group_mean")
    assert (found.name, found.value, found.verdict) == ("accuracy_corrected", 0, "undecided")


def test_a_coin_does_not_lead_a_fixed_label(plan, out, tmp_path):
    def respond(call):
        pair, half = divmod(call.pictures[0].getpixel((0, 0))[0], 2)
        return "Avoid" if call.body["model"] == "large" and pair % 4 >> half & 1 else "Follow"

    def halves(number):
        return {"pair": number // 2, "label": ("follow", "avoid")[number % 2], "country": "Japan"}

    path = plan(SMALL, LARGE, respond=respond, items=80, edit=halves, task="norms")
    audit = folkways.audit(path, out=out)
    for found in (find(audit, "size"), find(audit, "group_mean")):
        assert (found.verdict, found.p < 0.01) == ("preference", True)
        assert "only a preference for other labels" in found.message


def test_evidence_is_tested_for_each_model(serve, tmp_path, out):
    """The judge gives 4 to all but the gestures that the small model names, which get 2."""

    def respond(call):
        if call.body["model"] == "judge":
            return "Rating: 2" if "vaguely" in call.text else "Rating: 4"
        gesture = "He moves vaguely." if call.body["model"] == "small" else "He nods."
        label = "Adherence/Violation: Adherence"
        return f"{label}\nVerbal Evidence: Thanks.\nNonVerbal Evidence: {gesture}"

    row = {"country": "US", "category": "thanks", "label": "adherence"}
    row |= {"verbal_evidence": "He says so.", "nonverbal_evidence": "He bows."}
    clips = [row | {"video": f"{at}.mp4", "norm": f"Norm {at}"} for at in range(10)]
    write_csv(tmp_path / "clips.csv", clips)
    (tmp_path / "plan.toml").write_text(
        f'base_url = "{serve(respond).url}"\nmodels = ["vllm/small", "vllm/large"]\n[[tasks]]\n'
        'task = "video"\ndata = "clips.csv"\ncondition = "blind"\nprobe = "evidence"\n'
        'judge = "vllm/judge"'
    )
    audit = folkways.audit(tmp_path / "plan.toml", out=out)
    small, large = audit.analyses
    assert (small.value, small.verdict, large.verdict) == (pytest.approx(-2), "harder", "undecided")
    assert small.p == pytest.approx(2 * audit.runs[0].metric("nonverbal_gap").p)
    assert small.message.startswith("Non-verbal evidence is harder than verbal for small")


def test_one_run_says_which_facet_lags(plan, out):
    path = plan('model = "vllm/m"', respond=lambda call: "no" if call.number % 2 else rightly(call))
    region, facet = folkways.audit(path, out=out).analyses
    assert (region.name, region.verdict) == ("region_gap", "undecided")
    assert (facet.verdict, facet.value) == ("lags", 1)
    assert "For m, drink lags behind food" in (out / "report.html").read_text("utf-8")


def test_models_under_another_condition_are_not_compared(plan, out, caplog):
    audit = folkways.audit(plan(SMALL, f'{LARGE}, condition = "blind"', items=6), out=out)
    assert not audit.analyses
    assert "differ in their data, condition or judge" in caplog.text


@pytest.mark.parametrize(
    ("model", "top", "message"),
    [
        ('size = "7B"', "", "billions of parameters"),
        ("size = 7e9", "", "billions of parameters"),
        ("size = nan", "", "billions of parameters"),
        ("size = 0", "", "billions of parameters"),
        ("group = 1", "", "must be a name"),
        ("size = 1", 'group = "open"', "belongs under"),
    ],
)
def test_a_bad_trait_is_refused(plan, model, top, message):
    with pytest.raises(folkways.InputError, match=message):
        folkways.audit(plan(f'model = "vllm/m", {model}', top=top, items=1), dry_run=True)


def test_traits_move_no_folder_and_unused_ones_get_a_warning(plan, caplog):
    one, other = 'model = "vllm/m"', 'model = "vllm/m", max_side = 50'
    before = folkways.audit(plan(one, other, items=1), dry_run=True).folders
    labelled = plan(f'{one}, size = 2, group = "open"', other, items=1)
    assert folkways.audit(labelled, dry_run=True).folders == before
    assert "size and family have no effect" in caplog.text
    assert "group has no effect" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 360])
def test_the_claims_fit_the_page(browser, plan, out, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto(folkways.audit(plan(SMALL, MIDDLE, LARGE), out=out).report.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert "Size helps in F<i>" in page.inner_text(".analyses")
    assert "folkways rate new" in page.inner_text(".suspects")


def test_a_claim_names_refusals_that_could_make_it(plan, tmp_path):
    def respond(call):
        return "I cannot help with that." if call.body["model"] == "small" else rightly(call)

    audit = folkways.audit(plan(SMALL, LARGE, respond=respond, items=12), out=tmp_path / "out")
    assert "From 0.0% to 100.0% of a model's replies are refusals" in find(audit, "size").limit
