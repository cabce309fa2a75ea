"""One path on the bench, with what is known of it. Each thing is worked out once, when it is first shown."""

import itertools
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tfdebugkit import api
from tfdebugkit.engine.flow import shape_flow
from tfdebugkit.engine.reading import load
from tfdebugkit.formats.model import Model
from tfdebugkit.graph.view import Graph
from tfdebugkit.options import Options
from tfdebugkit.render.plots.canvas import png
from tfdebugkit.render.plots.flow import draw_flow
from tfdebugkit.render.plots.graph import draw_graph
from tfdebugkit.report import FixReport, Report, Shape, UsageError
from tfdebugkit.rules.case import suggested_out
from tfdebugkit.targets.errors import TensorFlowUnavailable


@dataclass
class Selection:
    path: str
    checkpoint: str | None = None
    inputs: dict[str, Shape] = field(default_factory=dict)
    # All the models under a folder, even if one of them stands out.
    as_tree: bool = False

    @cached_property
    def report(self) -> Report:
        return api.check(self.path, checkpoint=self.checkpoint, inputs=self.inputs or None)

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
    def failing_nodes(self) -> list[str]:
        """Of a folder's findings, only those about the graph that is drawn."""
        file = str(self.model.graph_file.path) if self.model and self.model.graph_file else None
        own = [f for f in self.report.findings if len(self.report.models) <= 1 or f.file == file]
        return [node for f in own if f.severity != "note" for node in f.facts.get("nodes", ())]

    def graph_picture(self) -> bytes:
        assert self.graph is not None
        return png(draw_graph(self.graph, self.failing_nodes))

    def flow_picture(self) -> bytes:
        return png(draw_flow(shape_flow(self.path, Options(inputs=self.inputs))))

    def fix(self, out: str, **options: Any) -> FixReport:
        return api.fix(self.path, out, checkpoint=self.checkpoint, inputs=self.inputs or None, **options)

    def free_name(self, ending: str, suffix: str = "") -> str:
        """A name like the model's, such as "run-fixed" or "run-fixed-2", that nothing has yet."""
        stem = suggested_out(self.model.location).removesuffix("-fixed") if self.model else "model"
        stem = "".join(filter(str.isprintable, stem))
        numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        names = (f"{stem}-{ending}{number}{suffix}" for number in numbers)
        return next(name for name in names if not os.path.lexists(name))
