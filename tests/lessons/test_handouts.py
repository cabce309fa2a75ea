import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from tests.workbench.reading import Parsed
from tfdebugkit import UsageError
from tfdebugkit.notebook.handouts import export_handouts
from tfdebugkit.notebook.lab import place_notebooks, shipped_notebooks


def only(name, folder):
    [shipped] = [path for path in shipped_notebooks() if path.name.startswith(name)]
    return folder / shipped.name, nbformat.read(shipped, 4)


def test_handouts_and_slides_of_a_learners_folder(tmp_path):
    place_notebooks(tmp_path / "课 堂")
    pages = {path.name: path.read_text("utf-8") for path in export_handouts(tmp_path / "课 堂")}
    assert len(pages) == 18
    for page in pages.values():
        links = [link.partition("#")[0] for link in Parsed(page).links if not link.startswith("data:")]
        assert set(filter(None, links)) <= {*pages, "../05_your_model.ipynb"}
    handout = pages["02_graph_drift.html"]
    assert 'href="03_int32_reciprocal.html"' in handout and "data:image/png" in handout
    assert "Hint 3 of 3" in handout and "<details><summary><b>Solution" in handout
    assert handout.count('<details class="answer">') == Parsed(handout).text.count("What do you expect")


def test_handouts_take_the_teachers_own_edits(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("Room 12, 第一课")])
    (tmp_path / "01_mine.ipynb").write_text(nbformat.writes(notebook), "utf-8-sig")
    assert ["Room 12, 第一课" in page.read_text("utf-8") for page in export_handouts(tmp_path)] == [
        True,
        True,
    ]
    (tmp_path / "01_mine.ipynb").write_text("<html>")
    with pytest.raises(UsageError, match="01_mine.ipynb is not a notebook"):
        export_handouts(tmp_path)


def test_a_lesson_that_was_run_in_part_is_handed_out_whole(tmp_path):
    path, notebook = only("03", tmp_path)
    nbformat.write(notebook, path)
    whole = export_handouts(tmp_path)[0].read_text("utf-8")
    for cell in notebook.cells[8:]:
        if cell.cell_type == "code":
            cell.outputs = []
    nbformat.write(notebook, path)
    assert export_handouts(tmp_path)[0].read_text("utf-8") == whole


@pytest.mark.exhaustive
def test_an_edited_lesson_is_run_as_it_stands(tmp_path):
    path, notebook = only("03", tmp_path)
    pictures = sum(
        "image/png" in each.get("data", {}) for cell in notebook.cells for each in cell.get("outputs", ())
    )
    for cell in notebook.cells:
        cell.source = cell.source.replace("seed: int = 0", "seed: int = 7").replace(
            "plt.show()", "plt.show()  # look"
        )
    nbformat.write(notebook, path)
    handout = export_handouts(tmp_path)[0].read_text("utf-8")
    assert "harmonic mean" in handout and "dot product" not in handout
    assert handout.count("data:image/png") == pictures > 0


def test_a_lesson_that_fails_leaves_the_good_handout(tmp_path):
    path = tmp_path / "01_mine.ipynb"
    nbformat.write(new_notebook(cells=[new_markdown_cell("good")]), path)
    handout = export_handouts(tmp_path)[0]
    stale = [new_output("stream", text="1")]
    nbformat.write(new_notebook(cells=[new_code_cell("1 / 0", outputs=stale)]), path)
    with pytest.raises(UsageError, match="01_mine.ipynb fails: ZeroDivisionError"):
        export_handouts(tmp_path)
    assert "good" in handout.read_text("utf-8")


def test_a_teachers_own_images_and_links_are_kept(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "board.png")
    (tmp_path / "extra.ipynb").touch()
    links = "notes%20a.pdf", "extra.ipynb", "01_mine.ipynb#Top", "https://example.org/a.ipynb", "gone.ipynb"
    text = '![board](board.png) <img src="board.png"> ' + " ".join(f"[x]({each})" for each in links)
    nbformat.write(new_notebook(cells=[new_markdown_cell(text)]), tmp_path / "01_mine.ipynb")
    handout = export_handouts(tmp_path)[0].read_text("utf-8")
    assert handout.count('src="data:image/png') == 2
    found = [link for link in Parsed(handout).links if not link.startswith("data:")]
    assert found == ["../notes%20a.pdf", "../extra.ipynb", "01_mine.html#Top", "https://example.org/a.ipynb"]


def test_a_mistyped_folder_is_refused(tmp_path):
    with pytest.raises(UsageError, match="there is no folder"):
        export_handouts(tmp_path / "cuorse")
    assert list(tmp_path.iterdir()) == []
