"""The lessons as HTML: a handout and a slide deck of each. Neither needs a network."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from tfdebugkit.notebook.lab import is_lesson, shipped_notebooks
from tfdebugkit.report import UsageError

WIDGET = "application/vnd.jupyter.widget-view+json"
LINK = re.compile(r'<a href="([\w.-]+)\.ipynb"[^>]*>(.*?)</a>', re.S)


@dataclass
class Part:
    """Cells that appear together. An answer is folded in a handout, and takes a step of its own in a deck."""

    slide_type: str
    cells: list[nbformat.NotebookNode] = field(default_factory=list)
    html: str = ""


def export_handouts(folder: str | os.PathLike[str]) -> list[Path]:
    """Write FOLDER/handouts from the lessons in FOLDER or, if it has none, from the shipped ones."""
    own = [path for path in sorted(Path(folder).glob("0*.ipynb")) if _is_handed_out(path)]
    lessons = {path.stem: _parts(_read(path)) for path in own or filter(_is_handed_out, shipped_notebooks())}
    environment = Environment(loader=PackageLoader("tfdebugkit.render"), autoescape=True)
    template, colours = environment.get_template("lesson.html"), HtmlFormatter().get_style_defs(".highlight")
    out, written = Path(folder) / "handouts", []
    try:
        out.mkdir(parents=True, exist_ok=True)
        for suffix, is_deck in (".html", False), (".slides.html", True):
            for name, parts in lessons.items():
                page = template.render(name=name, parts=parts, is_deck=is_deck, colours=Markup(colours))
                written.append(out / f"{name}{suffix}")
                written[-1].write_text(_relinked(page, list(lessons), suffix), "utf-8")
    except OSError as error:
        raise UsageError(f"cannot write the handouts to {out}: {error.strerror}") from None
    return written


def _is_handed_out(path: Path) -> bool:
    return is_lesson(path) or path.name.startswith("00_")


def _relinked(page: str, names: list[str], suffix: str) -> str:
    """A notebook that has no page here is named, and not linked."""

    def link(match: re.Match[str]) -> str:
        name, words = match.groups()
        return f'<a href="{name}{suffix}">{words}</a>' if name in names else f"{words} (the notebook {name})"

    return LINK.sub(link, page)


def _parts(notebook: nbformat.NotebookNode) -> list[Part]:
    parts: list[Part] = []
    for cell in notebook.cells:
        kind = cell.metadata.get("slideshow", {}).get("slide_type") or "-"
        if not parts or kind != "-" or parts[-1].slide_type in ("skip", "notes"):
            parts.append(Part(kind))
        parts[-1].cells.append(cell)
    exporter = HTMLExporter(template_name="basic", exclude_input_prompt=True, exclude_output_prompt=True)
    for part in parts:
        piece = nbformat.v4.new_notebook(metadata=notebook.metadata)
        piece.cells = part.cells
        part.html = Markup(exporter.from_notebook_node(piece)[0])
    return parts


def drop_widgets(notebook: nbformat.NotebookNode) -> None:
    """With no kernel behind it, a widget is dead. The text or HTML that it came with takes its place."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop(WIDGET, None)


def _read(path: Path) -> nbformat.NotebookNode:
    """A lesson that was not run takes the shipped outputs of the cells that are unchanged."""
    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except (OSError, ValueError, nbformat.ValidationError) as error:
        raise UsageError(f"{path} is not a notebook that can be read: {error}") from None
    if not any(cell.get("outputs") for cell in notebook.cells):
        originals = [nbformat.read(each, 4) for each in shipped_notebooks() if each.name == path.name]
        outputs = {cell.source: cell.get("outputs", []) for each in originals for cell in each.cells}
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = outputs.get(cell.source, [])
    drop_widgets(notebook)
    return notebook
