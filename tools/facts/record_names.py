"""Record the Python names, signatures and defaults of each release, into tfdebugkit/targets/names/.

Usage: python tools/facts/record_names.py FOLDER

Each release is installed under FOLDER, and its names are resolved there. That needs uv and micromamba, and
about 25 GB. A release whose FOLDER/NAME.json exists is not asked again.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from tfdebugkit.targets.names.pages import LIBRARIES, RECORD, page_of
from tfdebugkit.targets.releases.catalogue import releases, requirements
from tfdebugkit.targets.snapshot import release

PROBE = Path(__file__).with_name("names_probe.py")
EARLY_TENSORFLOW = ["0.12", "1.0", "1.4", "1.8", "1.12"]
STANDALONE_KERAS = ["1.2.2", "2.0.8", "2.1.6", "2.2.4", "2.3.1"]
KERAS_3 = [f"3.{minor}" for minor in range(17)]
NEWEST = releases()[-1].name
# From TensorFlow 2.16 on, these names belong to whichever Keras 3 is installed.
OF_KERAS_3 = re.compile(r"tensorflow\.keras(\.|$)")


class Library(NamedTuple):
    name: str
    python: str
    packages: list[str]
    roots: list[str]
    beside: str = ""  # the library whose packages it needs too


def libraries():
    for name in EARLY_TENSORFLOW:
        yield Library(f"tensorflow {name}", "3.6", [f"tensorflow=={name}.*", "numpy<1.17"], ["tensorflow"])
    for each in releases():
        number, packages = release(each.name), requirements(each.name)
        if number >= (2, 1):
            packages[0] = packages[0].replace("tensorflow", "tensorflow-cpu")
        if number == (2, 4):
            packages.append("keras==2.4.3")
        python = next(version for version in ("3.11", "3.8", "3.7") if version in each.pythons)
        roots = ["tensorflow", "keras"] if (2, 4) <= number < (2, 16) else ["tensorflow"]
        yield Library(f"tensorflow {each.name}", python, [*packages, "scipy", "pillow"], roots)
    for version in STANDALONE_KERAS:
        yield Library(
            f"keras {version}", "3.7", [f"keras=={version}", "pyyaml"], ["keras"], "tensorflow 1.15"
        )
    for version in KERAS_3:
        packages = [f"keras=={version}.*"] + (["dm-tree"] if version == "3.0" else [])
        yield Library(
            f"keras {version}", "3.11", packages, ["keras", "tensorflow.keras"], f"tensorflow {NEWEST}"
        )
    packages = [f"tf-keras=={NEWEST}.*", "tf-slim"]
    yield Library("beside", "3.11", packages, ["tf_keras", "tf_slim"], f"tensorflow {NEWEST}")
    yield Library("legacy", "3.11", packages, ["tensorflow"], f"tensorflow {NEWEST}")


def interpreter(folder, version):
    prefix = folder / f"python{version}"
    if not prefix.exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix"]
        subprocess.run([*create, prefix, f"python={version}", "pip"], check=True)
    return prefix / "bin" / "python"


def entries_of(library, folder):
    site, beside = (folder / name.replace(" ", "-") for name in (library.name, library.beside))
    answer = site.with_name(f"{site.name}.json")
    if not answer.exists():
        python = interpreter(folder, library.python)
        install = ["uv", "pip", "install", "--python", python]
        if library.python in ("3.6", "3.7"):
            install = [python, "-m", "pip", "install", "--no-compile"]
        if not site.exists():
            alone = ["--no-deps"] if library.beside else []
            subprocess.run([*install, "--quiet", "--target", site, *alone, *library.packages], check=True)
        shutil.rmtree(site / "enum", ignore_errors=True)  # A backport that would hide Python's own.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [site, beside]))}
        if library.name in ("beside", "legacy"):
            environment["TF_USE_LEGACY_KERAS"] = "1"
        subprocess.run([python, PROBE, answer, *library.roots], env=environment, check=True)
    entries = json.loads(answer.read_text())
    if library.name.startswith("tensorflow") and release(library.name.split()[1]) >= (2, 16):
        return {name: entry for name, entry in entries.items() if not OF_KERAS_3.match(name)}
    return entries


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    every = list(libraries())
    modules = defaultdict(lambda: defaultdict(lambda: defaultdict(int)))
    for position, library in enumerate(every):
        entries = entries_of(library, folder)
        print(library.name, len(entries), "names", flush=True)
        for name, entry in entries.items():
            module, _, leaf = name.rpartition(".")
            modules[module][leaf][json.dumps(entry)] |= 1 << position
    pages = defaultdict(list, {LIBRARIES: [json.dumps([library.name for library in every])]})
    for module, leaves in sorted(modules.items()):
        rows = {leaf: [[bits, json.loads(e)] for e, bits in found.items()] for leaf, found in leaves.items()}
        pages[page_of(module)].append(f"{module} {json.dumps(rows, separators=(',', ':'), sort_keys=True)}")
    write(pages)


def write(pages):
    with zipfile.ZipFile(RECORD, "w") as record:
        for name, lines in pages.items():
            record.writestr(zipfile.ZipInfo(name), "\n".join(lines), zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else sys.exit(__doc__)
