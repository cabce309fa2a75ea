"""The public functions. Each has the options of the command of its name."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from tfdebugkit.engine.options import AnyPath, Inputs, existing_file, interpreter, listed, make_options
from tfdebugkit.files.paths import local
from tfdebugkit.render.displayed import displayed
from tfdebugkit.report import Diff, Explanation, FixReport, Inspection, Report, UsageError

# The command line sets this. A user's script may have no `__main__` guard, which more processes would need.
processes = 1


class CheckpointError(FileNotFoundError):
    """No checkpoint that TensorFlow would restore. The text is the diagnosis; `report` is its data."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


def check(
    *models: Any,
    checkpoint: AnyPath | None = None,
    inputs: Inputs | None = None,
    quick: bool = False,
    written_by: str | None = None,
    python: AnyPath | None = None,
    op_library: AnyPath | Iterable[AnyPath] = (),
    html: AnyPath | None = None,
) -> Report:
    """Every reason why these models will not load, run or train. Nothing of them is run.

    A model is a path, a tf.Graph, a GraphDef or a concrete function; with `checkpoint`, also a tf.Module,
    a tf.train.Checkpoint or a Keras model. `inputs` maps names to shapes: {"pixels": (6, 256)}.
    """
    from tfdebugkit.engine import check as engine

    if not models:
        raise UsageError("check needs a path or a model")
    page = None if html is None else _page_path(html)
    report = engine.check(
        models, make_options(checkpoint, inputs, quick, written_by, python, op_library), processes
    )
    if page:
        from tfdebugkit.render.html import to_page

        try:
            page.write_text(to_page(report), encoding="utf-8")
        except OSError as error:
            raise UsageError(f"{page} could not be written: {error.strerror}") from None
    return displayed(report)


def fix(
    path: AnyPath,
    out: AnyPath,
    *,
    unsafe: bool = False,
    dry_run: bool = False,
    rename: Mapping[str, str] | None = None,
    drop: str | Iterable[str] = (),
    checkpoint: AnyPath | None = None,
    inputs: Inputs | None = None,
    outputs: str | Iterable[str] = (),
    saved_model: bool = False,
    reference: AnyPath | None = None,
    reference_python: AnyPath | None = None,
    trust: bool = False,
    quick: bool = False,
    written_by: str | None = None,
    python: AnyPath | None = None,
    op_library: AnyPath | Iterable[AnyPath] = (),
    on_step: Callable[[str], object] | None = None,
) -> FixReport:
    """Write a repaired copy into the new folder `out`, and verify it. The input is never changed.

    `rename` maps regular expressions to replacements, and `drop` lists regular expressions.
    `on_step` is told each stage as it begins.
    """
    from tfdebugkit.engine.fix import run as engine
    from tfdebugkit.engine.fix.request import Request

    if reference is not None and reference_python is not None:
        raise UsageError("give a reference file or a reference interpreter, not both")
    if not isinstance(rename or {}, Mapping):
        raise UsageError('rename maps patterns to replacements, as in {"^tower_0/": ""}')
    if quick and (reference is not None or reference_python is not None):
        raise UsageError("a quick fix runs nothing, so it cannot compare with a reference")
    options = make_options(checkpoint, inputs, quick, written_by, python, op_library, outputs)
    request = Request(
        unsafe=unsafe,
        dry_run=dry_run,
        rename=dict(rename or {}),
        drop=listed(drop),
        saved_model=saved_model,
        reference=None if reference is None else existing_file(reference, "reference"),
        reference_python=None if reference_python is None else interpreter(reference_python),
        trust=trust,
        on_step=on_step or Request.on_step,
    )
    return displayed(engine.fix(local(path), local(out, "destination"), options, request))


def explain(error: str | BaseException | os.PathLike[str]) -> Explanation:
    """The cause behind an exception, a traceback or log as text, or a log file given as a `Path`."""
    from tfdebugkit.engine.explain import causes as engine
    from tfdebugkit.engine.explain.logs import read_log

    if not isinstance(error, (str, BaseException, os.PathLike)):
        raise UsageError(f"explain takes a text, an exception or a Path, not {type(error).__name__}")
    return displayed(engine.explain(read_log(Path(error)) if isinstance(error, os.PathLike) else error))


def inspect(model: Any) -> Inspection:
    """Variables, inputs, outputs, signatures, ops and writer version, of a path or a live graph."""
    from tfdebugkit.engine import inspect as engine

    return displayed(engine.inspect(model))


def diff(a: Any, b: Any) -> Diff:
    """What changed between two checkpoints, or two graphs on disk or live."""
    from tfdebugkit.engine.diff import models as engine

    return displayed(engine.diff(a, b))


def resolve_checkpoint(path: AnyPath) -> str:
    """The safe stand-in for `tf.train.latest_checkpoint`: a prefix that TensorFlow accepts, never None.

    `path` is a folder, a prefix or one of its files. Raises CheckpointError with the diagnosis.
    """
    from tfdebugkit.engine.resolve import resolve

    found = resolve(local(path))
    if isinstance(found, Report):
        raise CheckpointError(displayed(found))
    return found


def _page_path(html: AnyPath) -> Path:
    page = Path(local(html, "page"))
    if page.exists() and page.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{page} exists and is no .html file, so it is not written over")
    if not page.parent.is_dir():
        raise UsageError(f"there is no folder {page.parent} to write {page.name} in")
    return page
