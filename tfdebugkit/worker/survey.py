"""What is installed for this interpreter, from metadata alone: nothing that is installed is imported.

Usage: python survey.py packages FOLDER     the packages, and what in FOLDER hides one
       python survey.py files NAME...       the files of these packages that are missing or were replaced

It prints one JSON object.
"""

import sys

sys.path.pop(0)  # This folder's trace.py would hide the standard library's.

import csv
import ctypes
import json
import os
import platform
import re
import struct
import sysconfig
from importlib.machinery import PathFinder
from typing import Any, Dict, Iterator, List, Tuple

CODE = (".py", ".so", ".pyd", ".dll", ".dylib")
FIELD = re.compile(r"^(Name|Version|Requires-Dist): *(.*)$", re.MULTILINE)
WINDOWS_RUNTIME = ("msvcp140.dll", "msvcp140_1.dll")


def text_of(*path: str) -> str:
    try:
        with open(os.path.join(*path), encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def names_in(folder: str) -> List[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def distributions() -> Iterator[Tuple[str, str, List[Tuple[str, str]]]]:
    """The name, the metadata folder and the fields of each, in the order in which Python finds them."""
    for entry in sys.path:
        for name in names_in(entry):
            if name.endswith((".dist-info", ".egg-info")) and not name.startswith("~"):
                folder = os.path.join(entry, name)
                text = text_of(folder, "METADATA") or text_of(folder, "PKG-INFO") or text_of(folder)
                fields = FIELD.findall(text.partition("\n\n")[0])
                if {"Name", "Version"} <= set(dict(fields)):
                    yield re.sub(r"[-_.]+", "-", dict(fields)["Name"].strip().lower()), folder, fields


def packages() -> Dict[str, Any]:
    found: Dict[str, Any] = {}
    for name, folder, fields in distributions():
        if name not in found:
            record = text_of(folder, "RECORD")
            code = re.findall(r"(?m)^(\w+)(?:/[^,\n]*\.py|\.py|\.[^,/\n]*(?:so|pyd)),", record)
            found[name] = {
                "name": name,
                "version": dict(fields)["Version"].strip(),
                "requires": [value for key, value in fields if key == "Requires-Dist"],
                "modules": sorted(set(code or text_of(folder, "top_level.txt").split())),
                "tags": re.findall(r"(?m)^Tag: *(\S+)", text_of(folder, "WHEEL")),
                "site": os.path.dirname(folder),
                "installed_at": os.path.getmtime(folder),
            }
    return found


def shadows(folder: str, installed: Dict[str, Any]) -> Dict[str, str]:
    """For each module of a library that a script in `folder` would not get, the file that it gets instead."""
    homes = {module: each["site"] for each in installed.values() for module in each["modules"]}
    sites = {os.path.realpath(each["site"]) for each in installed.values() if each["modules"]}
    library = sysconfig.get_paths()["stdlib"]
    homes.update((name.partition(".")[0], library) for name in names_in(library))
    homes.update((name, homes.get(name, "")) for name in ("tensorflow", "keras"))
    found = {}
    for own in reversed([folder, *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]):
        if os.path.realpath(own) in sites | {os.path.realpath(library)}:
            continue
        for module in {name.partition(".")[0] for name in names_in(own)} & set(homes):
            spec = PathFinder.find_spec(module, [own])
            # A folder without __init__.py gives way to an installed package.
            if spec and spec.has_location and spec.origin and module not in sys.builtin_module_names:
                found[module] = spec.origin
    return found


def over_protobuf() -> List[str]:
    """The file that `import google` runs, and the package that installed it. A sound namespace has none."""
    spec = PathFinder.find_spec("google")
    if not (spec and spec.has_location and spec.origin):
        return []
    for name, folder, _ in distributions():
        for path in re.findall(r"(?m)^(google(?:/__init__)?\.py),", text_of(folder, "RECORD")):
            if os.path.join(os.path.dirname(folder), *path.split("/")) == spec.origin:
                return [spec.origin, name]
    return [spec.origin, ""]


def missing_windows_libraries() -> Iterator[str]:
    for name in WINDOWS_RUNTIME if os.name == "nt" else ():
        try:
            ctypes.CDLL(name)
        except OSError:
            yield name


def overview(folder: str) -> Dict[str, Any]:
    installed = packages()
    flags = re.search(r"(?m)^flags\s*:(.*)", text_of("/proc/cpuinfo"))
    return {
        "version": platform.python_version(),
        "system": platform.system(),
        "machine": platform.machine(),
        "bits": struct.calcsize("P") * 8,
        "has_avx": "avx" in flags.group(1).split() if flags else None,
        "missing_libraries": list(missing_windows_libraries()),
        "packages": installed,
        "shadows": shadows(folder, installed),
        "over_protobuf": over_protobuf(),
    }


def damaged_files(*names: str) -> Dict[str, Dict[str, List[str]]]:
    found: Dict[str, Dict[str, List[str]]] = {}
    for name, folder, _ in distributions():
        if name not in names or name in found:
            continue
        found[name] = {"missing": [], "replaced": []}
        for row in csv.reader(text_of(folder, "RECORD").splitlines()):
            if len(row) == 3 and (row[0].endswith(CODE) or ".so." in row[0]) and not row[0].startswith(".."):
                path = os.path.join(os.path.dirname(folder), row[0])
                if not os.path.exists(path):
                    found[name]["missing"].append(row[0])
                elif row[2].isdigit() and os.path.getsize(path) != int(row[2]):
                    found[name]["replaced"].append(row[0])
    return found


if __name__ == "__main__":
    answer = overview(sys.argv[2]) if sys.argv[1] == "packages" else damaged_files(*sys.argv[2:])
    print("\n" + json.dumps(answer))
