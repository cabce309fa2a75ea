"""What a rule is given: a model, the user's options, and the TensorFlow to judge by."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from tfdebugkit.formats.model import Model
from tfdebugkit.formatting import command
from tfdebugkit.graph.roles import called_functions
from tfdebugkit.graph.view import Site
from tfdebugkit.report import Shape, Skipped
from tfdebugkit.targets.interpreter import OWN, Interpreter
from tfdebugkit.targets.snapshot import Snapshot, snapshot


@dataclass(frozen=True)
class Options:
    checkpoint: str | None = None
    inputs: Mapping[str, Shape] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()
    quick: bool = False
    written_by: str | None = None
    target: Interpreter = OWN
    # The graph is to be called from TensorFlow 2, which refuses every op that was ever removed.
    for_functions: bool = False
    # TensorFlow has objected to the shapes that the graph notes.
    shapes_refused: bool = False


@dataclass
class Case:
    model: Model
    options: Options
    skipped: list[Skipped] = field(default_factory=list)
    # Costly results that several rules use.
    shared: dict[str, Any] = field(default_factory=dict)
    _sites: dict[tuple[str, ...], list[Site]] = field(default_factory=dict, init=False)

    @cached_property
    def tensorflow(self) -> Snapshot:
        return snapshot(self.options.target)

    @property
    def graph_path(self) -> Path | None:
        return self.model.graph_file.path if self.model.graph_file else None

    @cached_property
    def ops(self) -> list[str]:
        return sorted({op for graph in self.model.graphs for op in graph.ops})

    def sites(self, *ops: str) -> list[Site]:
        if ops not in self._sites:
            self._sites[ops] = [site for graph in self.model.graphs for site in graph.sites(*ops)]
        return self._sites[ops]

    def is_placed(self, site: Site) -> bool:
        """It needs a CPU kernel. Keras saves a GPU twin of its RNNs, and XLA brings its own kernels."""
        return id(site.scope) not in self._unplaced

    def placed_sites(self, *ops: str) -> list[Site]:
        return list(filter(self.is_placed, self.sites(*ops))) if self._unplaced else self.sites(*ops)

    def is_called(self, site: Site) -> bool:
        """Loading or inference reaches it."""
        return not site.scope.name or site.scope.name in self._called[id(site.scope.graph)]

    def skip(self, check: str, why: str) -> None:
        self.skipped.append(Skipped(check, why))

    def fix_command(self, *more: str) -> str:
        location, options = self.model.location, self.options
        if self.model.is_live:
            return f"{command('fix', 'MODEL', '-o', 'OUT', *more)}, once the model is saved"
        path = location.given if location.reached != "by folder" or location.weights_from else location.path
        path = str(location.folder) if location.reached == "by folder" and location.state else path
        flags = ["--checkpoint", options.checkpoint] if options.checkpoint else []
        flags += ["--python", options.target.python] if options.target.python != OWN.python else []
        flags += ["--written-by", options.written_by] if options.written_by else []
        return command("fix", path, "-o", self.suggested_out, *flags, *more)

    @property
    def suggested_out(self) -> str:
        location = self.model.location
        name = Path(location.path).stem if location.kind == "graph" else location.folder.name
        plain = "".join(letter for letter in name or "model" if letter not in "[]*?").lstrip(".-") + "-fixed"
        is_here = location.folder == Path() and (
            location.kind == "SavedModel" or location.reached == "by folder"
        )
        return str(Path("..", plain)) if is_here else plain

    @cached_property
    def _called(self) -> dict[int, set[str]]:
        return {id(graph): called_functions(graph) for graph in self.model.graphs if graph.functions}

    @cached_property
    def _unplaced(self) -> set[int]:
        found: set[int] = set()
        for graph in self.model.graphs:
            elsewhere = [
                name
                for name, scope in graph.functions.items()
                if scope.function_attr("api_preferred_device") == "GPU"
                or scope.function_attr("_XlaMustCompile")
            ]
            found.update(id(graph.functions[name]) for name in graph.reachable_functions(elsewhere))
            if "tpu" in graph.tags and len(self.model.graphs) > 1:
                found.update(map(id, graph.scopes))
        return found
