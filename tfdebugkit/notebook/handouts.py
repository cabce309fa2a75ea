"""The lessons as HTML: a handout and a slide deck of each, from the outputs that they hold."""

import os
import re
from pathlib import Path

import nbformat
from nbconvert import HTMLExporter, SlidesExporter

from tfdebugkit.notebook.lab import IN_A_CHECKOUT, IN_A_WHEEL
from tfdebugkit.report import UsageError

LESSONS = "0[0-4]_*.ipynb"
WIDGET = "application/vnd.jupyter.widget-view+json"


def export_handouts(folder: str | os.PathLike[str]) -> list[Path]:
    """Write FOLDER/handouts from the lessons in FOLDER or, if it has none, from the shipped ones."""
    sources = next(
        filter(None, (sorted(Path(each).glob(LESSONS)) for each in (folder, IN_A_WHEEL, IN_A_CHECKOUT)))
    )
    lessons = {source.stem: _read(source) for source in sources}
    plain = {"exclude_input_prompt": True, "exclude_output_prompt": True}
    wide = {"reveal_width": "1400", "reveal_height": "950", "reveal_scroll": True}  # for 110 columns of code
    exporters = {".html": HTMLExporter(**plain), ".slides.html": SlidesExporter(**plain, **wide)}
    link = re.compile(rf'href="({"|".join(map(re.escape, lessons))})\.ipynb"')
    out, written = Path(folder) / "handouts", []
    try:
        out.mkdir(parents=True, exist_ok=True)
        for suffix, exporter in exporters.items():
            for name, lesson in lessons.items():
                page, _ = exporter.from_notebook_node(lesson, {"metadata": {"name": name}})
                written.append(out / f"{name}{suffix}")
                written[-1].write_text(link.sub(rf'href="\1{suffix}"', page), "utf-8")
    except OSError as error:
        raise UsageError(f"cannot write the handouts to {out}: {error.strerror}") from None
    return written


def drop_widgets(notebook: nbformat.NotebookNode) -> None:
    """With no kernel behind it, a widget is dead. The text or HTML that it came with takes its place."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop(WIDGET, None)


def _read(path: Path) -> nbformat.NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except (OSError, ValueError, nbformat.ValidationError) as error:
        raise UsageError(f"{path} is not a notebook that can be read: {error}") from None
    drop_widgets(notebook)
    return notebook
