"""The notebooks as a person uses them: by clicking, in a real browser."""

import re
import shutil

import nbformat
from playwright.sync_api import expect

import tfdebugkit
from tests.browser.jupyter_lab import command
from tfdebugkit.notebook.workbench.samples import DATA

HOSTILE = r"<img src=x onerror=alert(1)> **模型** $x^2$ \(y\) [red]"
MARKUP = "img, mjx-container, strong"


def test_choosing_a_checkpoint_in_lesson_1(lab, page):
    picker = lab.run(page, "01_checkpoint_path").filter(has=page.get_by_placeholder("paste a path"))
    picker.get_by_role("button", name="model.ckpt-100").click()
    expect(picker).to_contain_text("Restored logs/model.ckpt-100")
    expect(picker.get_by_role("row").filter(has_text="float32").first).to_be_visible()


def test_moving_the_slider_in_lesson_2(lab, page):
    explorer = lab.run(page, "02_graph_drift").filter(has=page.get_by_role("slider"))
    expect(explorer).to_contain_text("become 24 rows")
    picture = explorer.locator("img").get_attribute("src")
    explorer.get_by_role("slider").scroll_into_view_if_needed()
    track = explorer.locator(".noUi-base")
    # The track runs from 8 to 48.
    track.click(position={"x": track.bounding_box()["width"] * (16 - 8) / 40, "y": 1})
    expect(explorer).to_contain_text("6 images of 16×16 give 6 rows")
    expect(explorer.locator("img")).not_to_have_attribute("src", picture)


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
    bench.get_by_label("Write the copy to").fill("mended")
    bench.get_by_role("button", name=re.compile("Repair$")).click()
    expect(bench).to_contain_text("Verified: TensorFlow loads and runs it")
    assert tfdebugkit.check(lab.folder / "mended/frozen.pb").ok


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
