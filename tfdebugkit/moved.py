"""The modules that the lessons of release 0.1 import, and where they are now. Users keep those lessons."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

# A package takes its submodules along.
MOVED = {
    "tfdebugkit.runtime": "tfdebugkit.targets",
    **{
        f"tfdebugkit.notebook.{name}": f"tfdebugkit.lessons.{name}"
        for name in ("explorers", "native", "old_tensorflow", "samples")
    },
    **{
        f"tfdebugkit.render.plots.{name}": f"tfdebugkit.lessons.plots.{name}"
        for name in ("beams", "fits", "kernels", "moved", "passes", "placement", "prefix")
    },
}


class Forwarder:
    """A finder and loader that makes an old name a second name of the same module."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        for old, new in MOVED.items() if name.startswith("tfdebugkit.") else ():
            if name == old or name.startswith(f"{old}."):
                return ModuleSpec(name, self, loader_state=new + name.removeprefix(old))  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        sys.modules[module.__name__] = importlib.import_module(module.__spec__.loader_state)


def forward_old_imports() -> None:
    sys.meta_path.insert(0, Forwarder())
