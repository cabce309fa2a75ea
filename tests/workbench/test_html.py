import pytest

from tests.workbench.reading import AS_SHOWN, HOSTILE, Parsed
from tfdebugkit import report as r
from tfdebugkit import rows
from tfdebugkit.render.html import to_html, to_page

H = HOSTILE
FINDING = r.Finding(
    "missing-op", "op", "error", f"{H}\n{H}", f"{H}f", {"nodes": [f"{H}n"]}, H, r.Fix(H, False)
)
COMMON = {"findings": [FINDING], "skipped": [r.Skipped(H, H)]}
IN_COMMON = 8
TENSOR = rows.TensorRow(H, "float32", (None, 3))
ROW = r.ModelRow(H, "graph", "error", ["missing-op"])
# Each with the number of further places in which it shows the name.
RESULTS = {
    "report": (r.Report(**COMMON, models=[ROW]), 1),
    "tree": (r.Report(**COMMON, models=[ROW, ROW]), 2),
    "explanation": (r.Explanation(**COMMON), 0),
    "repair": (r.FixReport(**COMMON, applied=[r.Applied("missing-op", H, True, [H])], out=H, load_with=H), 4),
    "graph": (
        r.Inspection(**COMMON, path=H, written_by=H, inputs=[TENSOR], variables=[TENSOR], ops={H: 1}),
        5,
    ),
    "signature": (r.Inspection(**COMMON, signatures=[rows.SignatureRow(H, [H], {H: TENSOR}, {})]), 4),
    "diff": (
        r.Diff(
            **COMMON, a=H, b=H, variables=[rows.DiffRow(H, "unchanged")], nodes=[rows.DiffRow(H, "added", H)]
        ),
        5,
    ),
}


def finding(severity="error", rule="missing-op", **more):
    return r.Finding(rule, "op", severity, "the headline\nthe evidence", **more)


@pytest.mark.parametrize("view", [to_html, to_page])
@pytest.mark.parametrize("kind", RESULTS)
def test_hostile_names_stay_text(view, kind):
    result, places = RESULTS[kind]
    html = view(result)
    page = Parsed(html)
    assert page.text.count(AS_SHOWN) == IN_COMMON + places
    assert not {"script", "img"} & set(page.tags)
    assert all(run == "$" for run in page.runs if "$" in run)
    assert "\x1b" not in html
    assert html.encode("utf-8")


def test_a_card_says_in_words_what_its_colour_says():
    card = finding("warning", help="do this", fix=r.Fix("Cast it", False))
    text = Parsed(to_html(r.Report([card], [r.Skipped("shapes", "no inputs")]))).text
    for words in (
        "▲ warning",
        "the evidence",
        "do this",
        "Cast it (unsafe",
        "Not checked: shapes (no inputs)",
    ):
        assert words in text


def test_only_a_report_without_faults_says_that_all_is_well():
    assert "No problem" in to_html(r.Report([finding("note")]))
    assert "No problem" not in to_html(r.Report([finding("warning")]))


def test_a_tree_has_totals_by_cause_and_the_worst_models_first():
    rows = [r.ModelRow("fine", "graph", "ok", []), *[r.ModelRow("bad", "graph", "error", ["missing-op"])] * 2]
    runs = Parsed(to_html(r.Report(models=rows))).runs
    assert runs[runs.index("missing-op") + 1] == "2"
    assert runs.index("bad") < runs.index("fine")


def test_an_explanation_links_to_its_lesson_if_that_is_beside_it_but_a_page_links_nowhere(here):
    explanation = r.Explanation([finding()])
    assert Parsed(to_html(explanation)).links == []
    assert "04_missing_gather_tree (tfdebugkit lab" in Parsed(to_html(explanation)).text
    (here / "04_missing_gather_tree.ipynb").touch()
    assert Parsed(to_html(explanation)).links == ["04_missing_gather_tree.ipynb"]
    assert Parsed(to_page(explanation)).links == []
    assert "tfdebugkit rule missing-op" in to_page(explanation)
    assert "not recognised" in to_html(r.Explanation())


def test_a_notebook_shortens_a_long_list_and_a_page_keeps_it():
    report = r.Report([finding(facts={"nodes": [f"node_{n}" for n in range(5000)]})])
    assert "and 4,800 more" in to_html(report)
    assert "node_4999" not in to_html(report)
    assert "node_4999" in to_page(report)


def test_a_repair_shows_no_more_verification_than_it_had():
    text = Parsed(to_html(r.FixReport(model="m", out="m", verified="loads"))).text
    assert "✔ loads" in text
    assert "✔ runs" not in text
    assert "Verified" not in to_html(r.FixReport(dry_run=True, model="m"))
