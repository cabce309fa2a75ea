"""Read HTML and widgets as a person would see them."""

import os
from html.parser import HTMLParser

import ipywidgets as widgets

from tfdebugkit.notebook.workbench.selection import Selection
from tfdebugkit.notebook.workbench.tabs import WorkbenchTabs

HOSTILE = "<script>alert(1)</script><img src=x>**b** $x^$ [red]模型[/red] \x1b[31m\u202e\udcff\"'&"
AS_SHOWN = "<script>alert(1)</script><img src=x>**b** $x^$ [red]模型[/red] \\x1b[31m\\u202e\\udcff\"'&"


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.runs = [], [], []
        self.feed(html)
        self.text = "".join(self.runs)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.runs.append(data)


def desk_at(path, tab="Findings"):
    tabs = WorkbenchTabs(Selection(os.path.normpath(path)), None)
    tabs.turn_to(tab)
    return tabs


def shown(widget):
    """The widgets in sight: neither hidden nor on a tab that is not open."""
    if widget.layout.display != "none":
        yield widget
        children = getattr(widget, "children", ())
        for child in [children[widget.selected_index]] if isinstance(widget, widgets.Tab) else children:
            yield from shown(child)


def text_of(widget):
    parts = (w.value if isinstance(w, widgets.HTML) else "" for w in shown(widget))
    return " ".join(Parsed(" ".join(parts)).text.split())


def buttons(widget):
    return {w.description: w for w in shown(widget) if isinstance(w, widgets.Button) and not w.disabled}


def field(widget, words):
    """The text box whose label or placeholder has these words."""
    boxes = (w for w in shown(widget) if isinstance(w, widgets.Text | widgets.Textarea))
    return next(w for w in boxes if words in w.description + w.placeholder)


def pictures(widget):
    return [bytes(w.value) for w in shown(widget) if isinstance(w, widgets.Image)]
