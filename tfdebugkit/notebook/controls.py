"""Small pieces that the pickers and the workbench build on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import ipywidgets as widgets

from tfdebugkit.files.progress import no_progress_bars
from tfdebugkit.render.html import fragment
from tfdebugkit.report import UsageError

WIDE = {"width": "auto", "flex": "1 1 0"}
FULL_LABEL = {"description_width": "initial"}
LABELS = {"error": "cannot do that", "warning": "note"}


def message(tone: str, text: str) -> str:
    return fragment("parts", "message", tone, text, LABELS.get(tone))


def hint(text: str) -> str:
    return fragment("widgets", "text", text)


def button(label: str, act: Callable[[], object], icon: str = "", style: str = "") -> widgets.Button:
    made = widgets.Button(description=label, icon=icon, button_style=style)
    made.layout = {"width": "auto", "flex": "none"}
    made.on_click(lambda _: act())
    return made


def show_if(widget: widgets.DOMWidget, wanted: object) -> None:
    widget.layout.display = None if wanted else "none"


@contextmanager
def errors_shown_in(where: widgets.HTML) -> Iterator[None]:
    """What a widget's handler raises or prints goes to a log that nobody reads."""
    try:
        with no_progress_bars():
            yield
    except UsageError as error:
        where.value = message("error", str(error))
    except Exception as error:
        where.value = message("error", f"{type(error).__name__}: {error}")
