"""The user's own image, array or text, in the form that an input of a model takes."""

import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from tfdebugkit.advice import Flag, advise, joined
from tfdebugkit.engine.run.preparation import Preparation, Told
from tfdebugkit.files.paths import last_part, local
from tfdebugkit.files.text import decode
from tfdebugkit.formatting import shape_text
from tfdebugkit.report import UsageError
from tfdebugkit.rows import TensorRow

MOST_BYTES = 200_000_000
MOST_ELEMENTS = 50_000_000
NPY = b"\x93NUMPY"
MODES = {1: "L", 3: "RGB", 4: "RGBA"}
# A file does not say how its model's pixels were scaled in training. Each takes values from 0 to 255.
SCALINGS: dict[str, Callable[[Any], Any]] = {
    "0..1": lambda x: x / 255,
    "-1..1": lambda x: x / 127.5 - 1,
    "0..255": lambda x: x,
    "1..0": lambda x: 1 - x / 255,
    "caffe": lambda x: x[..., ::-1] - [103.939, 116.779, 123.68],
    "torch": lambda x: (x / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225],
}


@dataclass(frozen=True)
class Feed:
    array: Any
    how: str  # what was done to the file
    picture: Any = None  # an image as the model sees it, from 0 to 255
    examples: int | None = None  # how many there are, if they were repeated to fill a batch of a fixed size
    has_batch: bool = True

    @property
    def count(self) -> int:
        """How many examples the user gave."""
        return self.examples or (len(self.array) if self.has_batch and self.array.ndim else 1)


class Untold(UsageError):
    """Nothing tells how an image is to be prepared, so the user is asked."""


def parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*([1-9][0-9]{0,5})\s*[x×,* ]\s*([1-9][0-9]{0,5})\s*", text)):
        raise UsageError(f"{text!r} is not the size of an image. Give its width and height, as in 224x224.")
    return int(match[1]), int(match[2])


def read_file(path: str) -> bytes:
    try:
        with open(local(path, "file"), "rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from None
    if len(data) > MOST_BYTES:
        raise UsageError(f"{path} is over the limit of {MOST_BYTES // 10**6} MB for a trial")
    return data


def read_labels(path: str) -> list[str]:
    decoded = decode(read_file(path))
    if decoded is None or "\0" in decoded.text:
        raise UsageError(f"{path} is not a text file with one class name on each line")
    return [line.strip() for line in decoded.text.rstrip().splitlines()]


def feed_for(row: TensorRow, path: str, data: bytes, told: Preparation, always_batched: bool = False) -> Feed:
    """`always_batched` says that the input's first axis counts examples, whatever its shape suggests."""
    name = last_part(path)
    if data.startswith(NPY):
        return _batched(row, _array(row, name, data), name)
    if row.dtype == "string":
        is_text = name.lower().endswith(".txt") and (decoded := decode(data)) is not None
        value = decoded.text.strip().encode() if is_text and decoded else data
        shape = () if row.shape is None else tuple(size or 1 for size in row.shape)
        return Feed(np.full(shape, value), f"the {'text' if is_text else 'bytes'} of {name}")
    return _image(row, name, data, told, always_batched)


def _array(row: TensorRow, name: str, data: bytes) -> Any:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, SyntaxError) as error:
        raise UsageError(f"{name} is not a whole .npy file of a plain array: {error}") from None
    if row.dtype == "string" and array.dtype.kind in "SU":
        return np.char.encode(array, "utf-8") if array.dtype.kind == "U" else array
    if row.dtype != "string" and array.dtype.kind in "biufc":
        with np.errstate(invalid="ignore"):
            cast = array.astype(_dtype(row))
        if cast.dtype.kind in "fc" or np.array_equal(cast, array):
            return cast
    raise UsageError(f"{row.name} takes {row.dtype}, which cannot hold the {array.dtype} values of {name}")


def _dtype(row: TensorRow) -> Any:
    try:
        return np.dtype(row.dtype.replace("bfloat16", "float32"))
    except TypeError:
        raise UsageError(f"{row.name} takes {row.dtype}, which no file can give") from None


def _batched(row: TensorRow, array: Any, how: str, picture: Any = None) -> Feed:
    """One example gets a batch axis. Too few for a batch of a fixed size are repeated."""

    def fits(shape: tuple[int, ...], wanted: tuple[int | None, ...]) -> bool:
        return len(shape) == len(wanted) and all(b in (None, a) for a, b in zip(shape, wanted, strict=True))

    if row.shape is None or fits(array.shape, row.shape):
        return Feed(array, how, picture)
    batch = array if array.ndim == len(row.shape) else array[None]
    rows = (row.shape[0] or 1) if row.shape else 0
    if not (batch.ndim and 0 < len(batch) <= rows and fits(batch.shape[1:], row.shape[1:])):
        raise UsageError(f"{row.name} takes {shape_text(row.shape)}, and {how} is {shape_text(array.shape)}")
    if len(batch) == rows:
        return Feed(batch, how, picture)
    _refuse_too_large(row, rows * batch[0].size)
    how += f", repeated to fill a batch of {rows:,}"
    return Feed(batch[np.arange(rows) % len(batch)], how, picture, len(batch))


def _refuse_too_large(row: TensorRow, elements: int) -> None:
    if elements > MOST_ELEMENTS:
        raise UsageError(f"{row.name} is over the limit of {MOST_ELEMENTS:,} values for a trial")


def _image(row: TensorRow, name: str, data: bytes, told: Preparation, always_batched: bool) -> Feed:
    image = _opened(name, data)
    layout = _layout(row, told.size, always_batched)
    size = told.size
    if layout.width and layout.height and layout.is_certain:
        size = Told((layout.width, layout.height), "")
    scaling = told.scaling if _dtype(row).kind == "f" else Told("0..255", "")
    if size is None or scaling is None:
        raise Untold(_question(row, layout, image, size is None, scaling is None))
    (width, height), channels = size.value, layout.channels
    if layout.width not in (None, width) or layout.height not in (None, height):
        raise UsageError(f"{row.name} takes {shape_text(row.shape)}, which is no image of {width}×{height}")
    _refuse_too_large(row, width * height * channels)
    resized = image.convert(MODES[channels]).resize((width, height), Image.Resampling.BILINEAR)
    pixels = np.asarray(resized).reshape(height, width, channels)
    if scaling.value in ("caffe", "torch") and channels != 3:
        raise UsageError(f"the scaling {scaling.value} is for three colours, and {row.name} takes {channels}")
    array = layout.arrange(SCALINGS[scaling.value](pixels.astype(np.float64))).astype(_dtype(row))
    how = f"{name} at {width}×{height}{_source(size)}, in {'grey' if channels == 1 else 'colour'}"
    how += f", scaled as {scaling.value}{_source(scaling)}"
    if not layout.has_batch:
        return Feed(array, how, pixels, has_batch=False)
    return _batched(row, array[None], how, pixels)


def _source(told: Told) -> str:
    return f" (by {told.by})" if told.by else ""


def _question(row: TensorRow, layout: "Layout", image: Image.Image, size: bool, scaling: bool) -> str:
    lines = [f"{row.name} takes {shape_text(row.shape)}. Neither the model nor a program beside it tells:"]
    if size and layout.is_certain:
        own = f"{image.width}x{image.height}"
        words = "• the size of its images. Give {}, as in training. This one is {}."
        lines.append(advise(words, Flag("--image-size"), own))
    elif size:
        likely = f", such as {layout.width}x{layout.height}" if layout.width and layout.height else ""
        words = "• whether that is an image. If it is, give {}{}. Other data needs an .npy file."
        lines.append(advise(words, Flag("--image-size"), likely))
    if scaling:
        lines.append(advise("• how its pixels were scaled. Give {}, as in training.", Flag("--pixels")))
    return joined("\n", lines)


def _opened(name: str, data: bytes) -> Image.Image:
    try:
        # The other formats of Pillow include one that it reads by starting Ghostscript.
        opened = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM"))
        if opened.width * opened.height > MOST_ELEMENTS:
            raise Image.DecompressionBombError
        image = ImageOps.exif_transpose(opened)
    except Image.DecompressionBombError:
        raise UsageError(f"{name} is over the limit of {MOST_ELEMENTS:,} pixels for a trial") from None
    except (OSError, ValueError, SyntaxError):
        raise UsageError(f"{name} is neither a whole image nor an .npy file") from None
    if image.mode == "F" or (image.mode == "I" and opened.format == "TIFF"):
        raise UsageError(f"{name} has 32-bit or signed pixels, whose range is not known: give an .npy file")
    if image.mode.startswith("I"):  # Pillow would clip 16 bits to 8, not scale them.
        return Image.fromarray((np.asarray(image) // 257).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:  # What is clear looked white to the person who chose it.
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image


class Layout(NamedTuple):
    """How an input would hold an image."""

    height: int | None
    width: int | None
    channels: int
    arrange: Callable[[Any], Any] = np.asarray
    is_certain: bool = False  # False where a series or a table has the same shape
    has_batch: bool = True


def _layout(row: TensorRow, size: Told | None, always_batched: bool) -> Layout:
    shape = (None,) * 4 if row.shape is None else row.shape
    if len(shape) == 4 and shape[1] in MODES and shape[3] not in MODES:
        return Layout(shape[2], shape[3], shape[1] or 3, lambda x: x.transpose(2, 0, 1), is_certain=True)
    if len(shape) == 4 and (shape[3] is None or shape[3] in MODES):
        return Layout(shape[1], shape[2], shape[3] or 3, is_certain=True)
    if len(shape) == 3 and shape[2] in MODES and not always_batched:
        is_sized = (shape[0] or 0) > 1 and shape[1]
        if is_sized or (shape[:2] == (None, None) and shape[2] != 1):
            return Layout(shape[0], shape[1], shape[2] or 3, has_batch=False)
    if len(shape) == 3 and shape[2] not in MODES:
        return Layout(shape[1], shape[2], 1, lambda x: x[..., 0])
    for channels in (1, 3) if len(shape) == 2 and shape[1] else ():
        side = math.isqrt((shape[1] or 0) // channels)
        for width, height in [*([size.value] if size else []), (side, side)]:
            if width > 1 and width * height * channels == shape[1]:
                return Layout(height, width, channels, np.ravel)
    raise UsageError(f"{row.name} takes {shape_text(row.shape)}, which is not an image: give an .npy file")
