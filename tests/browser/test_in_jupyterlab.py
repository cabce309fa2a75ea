"""The notebooks as a person uses them: by clicking, in a real browser."""

import re
import shutil

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

import tfdebugkit
from tests.browser.jupyter_lab import command
from tfdebugkit.notebook.handouts import export_handouts
from tfdebugkit.notebook.workbench.samples import DATA

HOSTILE = r"<img src=x onerror=alert(1)> **模型** $x^2$ \(y\) [red]"
MARKUP = "img, mjx-container, strong"


def test_lab_opens_on_the_start_page_whose_box_takes_any_error(lab, page):
    page.goto(f"{lab.url}?token={lab.token}")
    expect(page.get_by_role("heading", name="Start here")).to_be_visible()
    box = lab.run(page, "00_start_here").filter(has=page.get_by_role("button", name="Explain"))
    box.get_by_role("textbox").fill('No OpKernel was registered to support Op "Round"')
    box.get_by_role("button", name="Explain").click()
    expect(box).to_contain_text("Round has no CPU kernel")
    with page.expect_popup() as opened:
        box.get_by_role("link", name="03_int32_reciprocal").first.click()
    assert lab.url in opened.value.url and "03_int32_reciprocal.ipynb" in opened.value.url
    opened.value.close()


@pytest.mark.exhaustive
def test_choosing_a_checkpoint_in_lesson_1(lab, page):
    outputs = lab.run(page, "01_checkpoint_path")
    picker = outputs.filter(has=page.get_by_placeholder("paste a path"))
    picker.get_by_role("button", name="model.ckpt-100").click()
    expect(picker).to_contain_text("Restored lesson1/logs/model.ckpt-100")
    expect(picker.get_by_role("row").filter(has_text="float32").first).to_be_visible()
    picker.get_by_title("Up", exact=True).click()
    expect(picker.get_by_placeholder("paste a path")).to_have_value("lesson1")
    for name, words in ("run/", "Restored lesson1/run/model.ckpt-300"), ("run[1]/", "glob-characters"):
        picker.get_by_placeholder("Filter").fill(name)
        picker.get_by_role("button", name=f"{name}model.ckpt-300").click()
        expect(picker.locator(".tfdebugkit").filter(has_text="Chosen prefix")).to_contain_text(words)
    expect(outputs.get_by_text("Hint 2 of 3")).to_be_hidden()
    outputs.get_by_text("Hint 1 of 3").click()
    expect(outputs.get_by_text("Hint 2 of 3")).to_be_visible()


@pytest.mark.exhaustive
def test_moving_the_slider_and_going_back_in_lesson_2(lab, page):
    explorer = lab.run(page, "02_graph_drift").filter(has=page.get_by_role("slider"))
    expect(explorer).to_contain_text("become 24 rows")
    picture = explorer.locator("img").get_attribute("src")
    explorer.get_by_role("slider").scroll_into_view_if_needed()
    track = explorer.locator(".noUi-base")
    # The track runs from 8 to 48.
    track.click(position={"x": track.bounding_box()["width"] * (16 - 8) / 40, "y": 1})
    expect(explorer).to_contain_text("6 images of 16×16 give 6 rows")
    expect(explorer.locator("img")).not_to_have_attribute("src", picture)
    # A learner goes back, to the first cell and to the failure.
    for words in 'start_lesson("', "in_checkpoint = ":
        cell = page.locator(".jp-CodeCell").filter(has_text=words)
        before = cell.locator(".jp-InputPrompt").inner_text()
        cell.locator(".cm-content").click()
        command(page, "notebook:run-cell")
        expect(cell.locator(".jp-InputPrompt")).not_to_have_text(before)
    expect(cell.locator(".jp-OutputArea")).to_contain_text(
        "['head/W', 'head/b'] our output's name: output_node_1"
    )


@pytest.mark.exhaustive
def test_choosing_an_op_in_lesson_3(lab, page):
    explorer = lab.run(page, "03_int32_reciprocal").filter(has=page.get_by_role("combobox"))
    explorer.get_by_role("combobox").fill("MatMul")
    explorer.get_by_role("combobox").press("Enter")
    expect(explorer).to_contain_text("MatMul has CPU kernels for")


def test_repairing_a_broken_model_in_the_workbench(lab, page):
    broken = lab.folder / "我的 models" / HOSTILE
    broken.mkdir(parents=True)
    shutil.copy(DATA / "dates/frozen.pb", broken)
    shutil.copytree(DATA / "stripes", broken.parent / "stripes")
    bench = lab.run(page, "05_your_model").filter(has=page.get_by_role("tab"))
    expect(bench).to_contain_text("These are samples")
    bench.get_by_label("Folder").fill("我的 models")
    bench.get_by_label("Folder").press("Enter")
    expect(bench).not_to_contain_text("These are samples")
    bench.get_by_role("button", name="frozen.pb").click()
    expect(bench).to_contain_text(f"1 error in 我的 models/{HOSTILE}/frozen.pb")
    expect(bench.locator(MARKUP)).to_have_count(0)
    bench.get_by_role("button", name="Repair a copy").click()
    bench.get_by_label("Write the copy to").fill("repaired")
    bench.get_by_role("button", name=re.compile("Repair$")).dblclick()
    expect(bench).to_contain_text("Verified: TensorFlow loads and runs it")
    bench.get_by_role("button", name="Open the copy").click()
    expect(bench).to_contain_text("No problem was found")
    assert not list(lab.folder.glob("*-fixed*"))
    assert tfdebugkit.check(lab.folder / "repaired/frozen.pb").ok


@pytest.mark.exhaustive
def test_exporting_and_trying_a_model_in_a_narrow_window(lab, page):
    name = "a_long_name_for_the_experiment_with_rate_0.01_and_a_long_ending_to_it"
    shutil.copytree(DATA / "inherited", lab.folder / "runs" / name)
    np.save(lab.folder / "one.npy", np.load(DATA / "inherited/recorded.npz")["images"][2])
    page.set_viewport_size({"width": 820, "height": 1000})
    bench = lab.run(page, "05_your_model").filter(has=page.get_by_role("tab"))
    bench.get_by_label("Folder").fill("runs")
    bench.get_by_label("Folder").press("Enter")
    row = bench.get_by_role("button", name=f"{name}/model.ckpt-600")
    row.click()
    expect(bench).to_contain_text("Loads on TensorFlow")
    frame = bench.locator(".tfdebugkit-live").first.bounding_box()
    for part in bench.get_by_role("button", name="Refresh"), bench.get_by_text("Health"), row:
        place = part.bounding_box()
        assert place["x"] + place["width"] <= frame["x"] + frame["width"] <= 820
    for part in row, *bench.locator(".lm-TabBar-tabLabel").all():
        assert part.evaluate("each => each.scrollWidth <= each.clientWidth"), part.inner_text()
    bench.get_by_role("tab", name="Repair").click()
    bench.get_by_label("Write it as").select_option("A SavedModel, to serve")
    bench.get_by_label("Prediction").select_option(index=1)
    expect(bench).to_contain_text("output dense_1/BiasAdd:0: named with “Outputs”")
    bench.get_by_role("button", name=re.compile("Repair$")).click()
    bench.get_by_role("button", name="Try the copy").click()
    expect(bench).to_contain_text("Load this copy with")
    # Jupyter takes no message of this size. NumPy reads the array and passes over the rest.
    (lab.folder / "large.npy").write_bytes((lab.folder / "one.npy").read_bytes().ljust(14_000_000))
    for file in lab.folder / "large.npy", lab.folder / "one.npy":
        with page.expect_file_chooser() as chooser:
            bench.get_by_role("button", name="or upload").click()
        chooser.value.set_files(file)
        expect(bench).to_contain_text(f"Uploaded {file.stat().st_size:,} of")
        bench.get_by_role("button", name="Run the model").click()
        expect(bench).to_contain_text(f"It was fed {file.name}")
    expect(bench).to_contain_text(f"{np.load(DATA / 'inherited/recorded.npz')['logits'][2, 2]:.4f}"[:-2])
    expect(bench.locator("img")).to_be_visible()
    notice = bench.get_by_text("After a restart")
    expect(notice).to_be_hidden()
    page.evaluate("async () => { await jupyterapp.shell.currentWidget.sessionContext.restartKernel() }")
    expect(notice).to_be_visible()


def test_slides_step_with_no_network(browser, tmp_path):
    deck = next(
        path for path in export_handouts(tmp_path) if path.name == "06_it_worked_in_keras_2.slides.html"
    )
    page, asked = browser.new_page(offline=True), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(deck.as_uri())
    question = page.get_by_text("What do you expect")
    for _ in range(20):
        if not question.is_visible():
            page.keyboard.press("Space")
    expect(page.locator("img:visible")).to_have_count(0)
    page.keyboard.press("Space")
    expect(page.locator("img:visible")).to_have_count(1)
    expect(question).to_be_visible()
    assert [url for url in asked if url.startswith("http")] == []


def test_a_card_in_an_untrusted_notebook_is_text_in_either_theme(lab, page):
    card = tfdebugkit.check(HOSTILE)._repr_html_()
    output = nbformat.v4.new_output("display_data", {"text/html": card + "<p>$z^2$</p>"})
    cells = [nbformat.v4.new_code_cell(outputs=[output])]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), lab.folder / "card.ipynb")
    lab.open(page, "card")
    expect(page.locator("p > mjx-container")).to_be_visible()  # MathJax has been over the output.
    shown = page.locator(".tfdebugkit")
    expect(shown).to_contain_text(HOSTILE)
    expect(shown.locator(MARKUP)).to_have_count(0)
    for theme, colour in (("Dark", "rgb(255, 255, 255)"), ("Light", "rgba(0, 0, 0, 0.87)")):
        command(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(shown.locator("b").last).to_have_css("color", colour)
    expect(shown.get_by_text("✖ error")).to_have_css("background-color", "rgb(198, 40, 40)")
