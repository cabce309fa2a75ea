"""The workbench of 05_your_model: controls where a person is at the keyboard, and else a written report."""

from tfdebugkit.notebook.workbench.bench import Workbench

__all__ = ["Workbench"]
