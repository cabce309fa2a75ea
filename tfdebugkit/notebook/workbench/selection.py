"""What is on the bench: the one state that every view shows. Each thing is worked out when first shown."""

import itertools
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tfdebugkit import api
from tfdebugkit.engine.check.run import check
from tfdebugkit.engine.diff.models import diff
from tfdebugkit.engine.inspect.flow import shape_flow
from tfdebugkit.engine.inspect.run import inspect
from tfdebugkit.engine.reading import load
from tfdebugkit.formats.locate import locate, locate_one
from tfdebugkit.formats.model import Model
from tfdebugkit.formatting import count
from tfdebugkit.graph.view import VARIABLE_OPS, Graph
from tfdebugkit.notebook.catalogue import stamp
from tfdebugkit.notebook.workbench.settings import Keywords
from tfdebugkit.options import Options, from_keywords
from tfdebugkit.programs.files import SUFFIXES, file_tree
from tfdebugkit.render.plots.canvas import png
from tfdebugkit.render.plots.flow import draw_flow
from tfdebugkit.render.plots.graph import draw_graph, draw_layers
from tfdebugkit.report import Diff, FixReport, Inspection, Report, Shape, SkippedChecksums, UsageError
from tfdebugkit.rules.model_case import suggested_out
from tfdebugkit.targets.errors import TensorFlowUnavailable

# These describe the place where a model is to run, and so hold for the next model too.
OF_THE_TARGET = ("target", "python", "op_library", "custom_objects", "quick", "ignore")


def programs_in(path: str) -> list[Path]:
    """The scripts and notebooks of a folder, or the one that the path names."""
    if not os.path.isdir(path):
        return [Path(path)] if path.endswith(SUFFIXES) and os.path.isfile(path) else []
    return [Path(path, name) for name in file_tree(Path(path)).files if name.endswith(SUFFIXES)]


@dataclass
class Selection:
    path: str
    keywords: Keywords = field(default_factory=dict)  # those of `check`
    # A project: all programs and models under a folder, even if one model stands out.
    as_tree: bool = False
    # Of a copy that was just written: the model that it was made from, and the Python that loads it.
    original: str = ""
    load_with: str = ""
    _stamp: object = field(default=None, init=False, compare=False)

    @property
    def checkpoint(self) -> str | None:
        return self.keywords.get("checkpoint")

    @property
    def inputs(self) -> dict[str, Shape]:
        return self.keywords.get("inputs", {})

    @property
    def options(self) -> Options:
        return from_keywords(Options, self.keywords)

    @property
    def lasting(self) -> Keywords:
        return {name: value for name, value in self.keywords.items() if name in OF_THE_TARGET}

    def having(self, **keywords: Any) -> "Selection":
        given = self.keywords | keywords
        return replace(self, keywords={name: value for name, value in given.items() if value})

    @cached_property
    def report(self) -> Report:
        self._stamp = self._stamp_now()
        return check([self.path], replace(self.options, with_range="always" if self.model else "never"))

    @property
    def is_stale(self) -> bool:
        """True if the files have changed since the report was made."""
        return self._stamp is not None and self._stamp_now() != self._stamp

    def _stamp_now(self) -> object:
        if self.model:
            return stamp(self.model.location)
        models = locate(self.path).models if os.path.isdir(self.path) else []
        programs = [(each, each.stat().st_size, each.stat().st_mtime_ns) for each in programs_in(self.path)]
        return [(each.path, stamp(each)) for each in models], programs

    @property
    def name(self) -> str:
        return f"{self.path} with the weights of {self.checkpoint}" if self.checkpoint else self.path

    @property
    def named_report(self) -> Report:
        """With other weights, the engine's row names those alone."""
        rows = self.report.models
        return replace(
            self.report, models=[replace(r, path=self.name) if self.checkpoint else r for r in rows]
        )

    @cached_property
    def model(self) -> Model | None:
        """None where there is no one model to read. The report says why."""
        try:
            return None if self.as_tree else load(self.path, Options(checkpoint=self.checkpoint, quick=True))
        except (UsageError, TensorFlowUnavailable):
            return None

    @property
    def graph(self) -> Graph | None:
        return self.model.main_graph if self.model else None

    @property
    def takes_weights(self) -> bool:
        has_variables = self.graph and not self.graph.ops.isdisjoint(VARIABLE_OPS)
        return bool(self.checkpoint or has_variables or (self.model and self.model.network))

    @cached_property
    def contents(self) -> Inspection:
        return self.inspect()

    def inspect(self, find: str | None = None) -> Inspection:
        """Less its findings and where it loads, which the report has."""
        found = inspect(locate_one(self.path).path, find, self.checkpoint)
        return replace(
            found,
            path=self.name if self.checkpoint else found.path,
            findings=[],
            loads_on=None,
            skipped=[e for e in found.skipped if not isinstance(e, SkippedChecksums)],
        )

    def marked(self, *keys: str) -> list[str]:
        """What the faults name under these keys. Of a folder's findings, only those about the one graph."""
        file = str(self.model.graph_file.path) if self.model and self.model.graph_file else None
        own = [f for f in self.report.findings if len(self.report.models) <= 1 or f.file == file]
        return [name for f in own if f.severity != "note" for key in keys for name in f.facts.get(key, ())]

    def graph_picture(self, function: str | None = None) -> bytes | None:
        if self.graph:
            return png(draw_graph(self.graph, self.marked("nodes"), function=function))
        if layers := self.model and self.model.network and self.contents.layers:
            about = count(self.contents.parameters or 0, "parameter")
            return png(draw_layers(layers, self.marked("layers"), about))
        return None

    def flow_picture(self) -> bytes:
        return png(draw_flow(shape_flow(self.path, self.options)))

    def compared_with(self, earlier: str) -> Diff:
        found = diff(earlier, self.path, self.checkpoint)
        return replace(found, b=self.name) if self.checkpoint else found

    def fix(self, out: str | None, **keywords: Any) -> FixReport:
        return api.fix(self.path, out, **self.keywords | keywords)

    def free_name(self, ending: str, suffix: str = "") -> str:
        """A name like the model's, such as "run-fixed" or "run-fixed-2", that nothing has yet."""
        stem = Path(os.path.abspath(self.path)).stem or "project"
        if self.model:
            stem = suggested_out(self.model.location).removesuffix("-fixed")
        stem = "".join(filter(str.isprintable, stem))
        numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        names = (f"{stem}-{ending}{number}{suffix}" for number in numbers)
        return next(name for name in names if not os.path.lexists(name))
