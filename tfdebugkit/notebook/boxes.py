"""A short text in a coloured box, as the lessons show errors, hints and verdicts."""

from dataclasses import dataclass
from html import escape

RED, AMBER, GREEN, BLUE = "#d1495b", "#e09f3e", "#2a9d6f", "#3a7ca5"
CODE_STYLE = (
    "margin: 0.4em 0 0; width: auto; font-size: 0.9em; box-shadow: none; "
    "white-space: pre-wrap; word-break: normal; overflow-wrap: anywhere"
)


@dataclass(frozen=True, repr=False)
class Box:
    """A folded box shows only its title until it is clicked."""

    colour: str
    title: str
    text: str = ""
    code: str = ""
    folded: bool = False
    inner: "Box | None" = None

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.title] if self.folded else [self.title, self.text, self.code]))

    def _repr_html_(self) -> str:
        title = f"<b>{escape(self.title)}</b>"
        body = f"<div>{escape(self.text)}</div>" if self.text else ""
        body += f'<pre style="{CODE_STYLE}">{escape(self.code)}</pre>' if self.code else ""
        body += self.inner._repr_html_() if self.inner else ""
        content = f"<details><summary>{title}</summary>{body}</details>" if self.folded else title + body
        return f'<div style="border-left: 4px solid {self.colour}; padding: 0.4em 0.8em">{content}</div>'
