"""Compile the loader and the kernel against the installed TensorFlow."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tfdebugkit.report import UsageError

SOURCES = Path(__file__).parent
ASK_FOR_FLAGS = """
import json, tensorflow as tf
print(json.dumps([tf.sysconfig.get_compile_flags(), tf.sysconfig.get_lib()]))
"""


@dataclass(frozen=True)
class Build:
    """What was built. `commands` is a shell script that builds it again, in the sources' folder."""

    loader: Path
    op_library: Path
    linked_loader: Path
    commands: str


def build(folder: str | os.PathLike[str]) -> Build:
    """Put the sources in `folder`, unless it has them already, and build them there."""
    compiler = _find_compiler()
    folder = Path(folder).resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for source in SOURCES.glob("*.cc"):
            if not (folder / source.name).exists():
                shutil.copyfile(source, folder / source.name)
    except OSError as error:
        raise UsageError(f"cannot write the C++ sources to {folder}: {error.strerror}") from error

    flags, libraries = json.loads(_output_of([sys.executable, "-c", ASK_FOR_FLAGS]).splitlines()[-1])
    compiling = [
        [compiler, "-c", "loader.cc", *flags],
        [compiler, "-c", "gather_tree.cc", "-O2", "-fPIC", *flags],
    ]
    # On TensorFlow's huge libraries, gold is several times as fast as the default linker.
    link = [compiler, *(["-fuse-ld=gold"] if shutil.which("ld.gold") else [])]
    framework = [f"-L{libraries}", "-l:libtensorflow_framework.so.2"]
    # No symbol of libtensorflow_cc is called, but loading it registers the session and the kernels.
    runtime = ["-Wl,--no-as-needed", *framework, "-l:libtensorflow_cc.so.2", f"-Wl,-rpath,{libraries}"]
    linking = [
        [*link, "loader.o", "-o", "loader", *runtime],
        [*link, "loader.o", "gather_tree.o", "-o", "linked_loader", *runtime],
        [*link, "-shared", "gather_tree.o", "-o", "gather_tree.so", *framework],
    ]
    with ThreadPoolExecutor(2) as pool:
        for stage in compiling, linking:
            list(pool.map(lambda command: _output_of(command, folder), stage))
    commands = _as_script(compiling + linking, libraries)
    return Build(folder / "loader", folder / "gather_tree.so", folder / "linked_loader", commands)


def _find_compiler() -> str:
    if sys.platform != "linux":
        raise UsageError("the C++ programs are built on Linux only; on Windows, use WSL")
    compiler = os.environ.get("CXX") or "g++"
    if not shutil.which(compiler):
        raise UsageError(f"the C++ compiler {compiler} was not found; install g++, or name a compiler in CXX")
    return compiler


def _as_script(commands: list[list[str]], libraries: str) -> str:
    """Spell TensorFlow's folder as $TF, so that the script also works on another machine."""

    def spell(word: str) -> str:
        return '"$TF"'.join(shlex.quote(part) if part else "" for part in word.split(libraries))

    find = "TF=$(python -c 'import tensorflow as tf; print(tf.sysconfig.get_lib())')"
    return "\n".join([find, *(" ".join(map(spell, command)) for command in commands)])


def _output_of(command: list[str], folder: Path | None = None) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise UsageError(f"this command failed: {shlex.join(command)}\n{done.stderr[-3000:]}")
    return done.stdout
