"""The text file `checkpoint`, which tells `latest_checkpoint` what to restore."""

import codecs
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tfdebugkit.files.damage import Damage
from tfdebugkit.files.paths import is_inside, is_network_share, is_remote, last_part
from tfdebugkit.files.sniff import sniff
from tfdebugkit.targets.schemas import Proto, message

NAME = "checkpoint"
MOST_BYTES = 16 << 20
LINE = re.compile(r"""^\W*(all_)?model_checkpoint_paths?\s*:\s*["'“”‘’]?(.*?)["'“”‘’]?[\s\0]*$""", re.M)


@dataclass
class State:
    file: Path
    latest: str | None = None
    history: list[str] = field(default_factory=list)
    fault: str | None = None  # why TensorFlow cannot read it
    proto: Proto = None

    @property
    def latest_name(self) -> str | None:
        return last_part(self.latest) if self.latest else None

    def leads_to(self, folder: Path) -> Literal["here", "elsewhere", "nowhere"]:
        """Where TensorFlow would find the latest checkpoint. A path on another host is never tried."""
        if not self.latest or is_remote(self.latest) or is_network_share(self.latest) or "\0" in self.latest:
            return "nowhere"
        prefix = os.path.join(folder, self.latest)
        first_shard = prefix.replace("-?????-of-", "-00000-of-")
        if not (os.path.isfile(f"{prefix}.index") or os.path.isfile(first_shard)):
            return "nowhere"
        return "here" if is_inside(Path(prefix).parent, folder) else "elsewhere"


def read_state(file: Path) -> State:
    """Reads it as TensorFlow does; where that fails, recovers what the author meant."""
    from google.protobuf import text_format

    try:
        kind = sniff(file)
    except Damage as damage:
        return State(file, fault=f"cannot be opened ({damage.detail})")
    stand_ins = {"empty": "is empty", "lfs": "is a Git LFS pointer", "web_page": "is a web page"}
    if kind in stand_ins or file.stat().st_size > MOST_BYTES:
        return State(file, fault=stand_ins.get(kind, "is far too large to be one"))
    data = file.read_bytes()
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return _in_other_encoding(file, data)
    if _has_raw_backslashes(text):
        return _recovered(
            file, text, "has unescaped backslashes, which TensorFlow reads as tabs and the like"
        )
    try:
        proto = text_format.Merge(text, message("CheckpointState")())
    except (text_format.ParseError, ValueError) as error:
        return _recovered(file, text, _why_unparsed(data, text, error))
    if not proto.model_checkpoint_path:
        return _recovered(file, text, "has no model_checkpoint_path")
    return State(file, proto.model_checkpoint_path, list(proto.all_model_checkpoint_paths), proto=proto)


def write_state(folder: Path, latest: str, history: list[str], old: State | None) -> None:
    from google.protobuf import text_format

    proto = message("CheckpointState")(model_checkpoint_path=latest, all_model_checkpoint_paths=history)
    if old and old.proto:
        times = dict(
            zip(map(last_part, old.history), old.proto.all_model_checkpoint_timestamps, strict=False)
        )
        if all(name in times for name in history):
            proto.all_model_checkpoint_timestamps.extend(times[name] for name in history)
            proto.last_preserved_timestamp = old.proto.last_preserved_timestamp
    # Escaped ASCII is the form that every version reads.
    (folder / NAME).write_bytes(text_format.MessageToString(proto, as_utf8=False).encode())


def _has_raw_backslashes(text: str) -> bool:
    return "\\" in re.sub(r"""\\(?:[\\"']|[23][0-7]{2})""", "", text)


def _why_unparsed(data: bytes, text: str, error: Exception) -> str:
    if data.startswith(codecs.BOM_UTF8):
        return "begins with a UTF-8 byte-order mark (BOM)"
    if "\0" in text:
        return "holds NUL bytes, as after a crash or in UTF-16"
    if re.search("[“”‘’]", text):
        return "has curly quotes"
    return f"does not parse ({str(error)[:120]})"


def _in_other_encoding(file: Path, data: bytes) -> State:
    from charset_normalizer import from_bytes

    guess = from_bytes(data).best()
    if guess is None:
        return State(file, fault="is not text")
    encoding = guess.encoding.upper().replace("_", "-")
    named = (
        f"{encoding} with a byte-order mark (BOM)" if guess.bom else f"a legacy encoding, perhaps {encoding}"
    )
    return _recovered(file, str(guess), f"is not UTF-8 but {named}")


def _recovered(file: Path, text: str, fault: str) -> State:
    lines = LINE.findall(
        "\n".join(line[:4096].rstrip() for line in text.replace("\0", "").splitlines() if line)
    )
    paths = [(bool(in_history), _unescaped(path)) for in_history, path in lines]
    latest = next((path for in_history, path in reversed(paths) if not in_history), None)
    return State(file, latest, [path for in_history, path in paths if in_history], fault)


def _unescaped(path: str) -> str:
    def characters(run: re.Match[str]) -> str:
        return bytes(int(digits, 8) for digits in run[0].split("\\")[1:]).decode(errors="replace")

    return re.sub(r"(?:\\[23][0-7]{2}){2,}", characters, path)
