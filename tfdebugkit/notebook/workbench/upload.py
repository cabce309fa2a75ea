"""A file for an input: a path where the kernel runs, or a file from the browser's machine.

Jupyter drops a message of over 10 MiB without a word, and ipywidgets' FileUpload sends a file as one. So the
browser sends it here in pieces, through a hidden text box, and waits for the box to be emptied after each.
"""

import base64
import json

import ipywidgets as widgets

from tfdebugkit.engine.run.files import MOST_BYTES, read_file
from tfdebugkit.notebook.controls import WIDE, hint, line, message, typed_path
from tfdebugkit.render.html import fragment
from tfdebugkit.render.summaries import visible
from tfdebugkit.report import UsageError
from tfdebugkit.rows import TensorRow

PIECE_BYTES = 750_000


class FileBox(widgets.VBox):
    def __init__(self, row: TensorRow) -> None:
        self.row, self.path = row, widgets.Text(placeholder="the path of a file", layout=WIDE)
        self.name, self.size, self.content = "", 0, bytearray()
        self.status, self.wire = widgets.HTML(), widgets.Textarea(layout={"display": "none"})
        self.wire.observe(self._received, "value")
        chooser = widgets.HTML(fragment("widgets", "upload", PIECE_BYTES, MOST_BYTES))
        declared = widgets.HTML(fragment("widgets", "declared", row))
        super().__init__([declared, line(self.path, chooser), self.status, self.wire])
        self.add_class("tfdebugkit-upload")

    def _received(self, event: dict[str, str]) -> None:
        if not event["new"]:
            return
        piece = json.loads(event["new"])
        if piece["at"] == 0:
            self.name, self.size, self.content = visible(piece["name"]), piece["size"], bytearray()
            self.path.value = self.name
        if piece["at"] == len(self.content):
            self.content += base64.b64decode(piece["data"])
        done = f"Uploaded {len(self.content):,} of {self.size:,} bytes"
        self.status.value = message("error", self._too_large) if self.size > MOST_BYTES else hint(done)
        self.wire.value = ""

    @property
    def _too_large(self) -> str:
        return f"{self.name} is over the limit of {MOST_BYTES // 10**6} MB for a trial"

    def read(self) -> tuple[str, bytes]:
        if not (path := typed_path(self.path.value)):
            raise UsageError(f"Give a file for {self.row.name}.")
        if self.path.value != self.name:
            self.status.value = ""
            return path, read_file(path)
        if self.size > MOST_BYTES:
            raise UsageError(self._too_large)
        if len(self.content) < self.size:
            raise UsageError(f"{self.name} has not all arrived. Wait for it, or upload it again.")
        return self.name, bytes(self.content)
