"""What one interpreter has installed, and how it fared when it was tried. Plain data, with no user's name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from tfdebugkit.targets.installs.limits import COMPANIONS, Release
from tfdebugkit.targets.snapshot import release

BUILD = re.compile(r"(intel-)?(tensorflow|tf-nightly)(-(cpu|gpu|intel|macos|rocm|aarch64|cpu-aws|directml))?")
_FRAME = re.compile(r'File "([^"\n]*)", line')
_ERROR_LINE = re.compile(r"(?m)^[A-Za-z_][\w.]*(?:Error|Exception|Exit)\b: *\S.*")


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    requires: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    site: str = ""
    installed_at: float = 0

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def pinned(self) -> str:
        return f"{self.name}=={self.version}"

    def is_within(self, allowed: str) -> bool:
        """A version that cannot be read is given the benefit of the doubt."""
        try:
            return SpecifierSet(allowed).contains(Version(self.version).base_version, prereleases=True)
        except InvalidVersion:
            return True


class Need(NamedTuple):
    """One requirement that a package declares."""

    needer: Package
    package: str
    allowed: str

    def is_above(self, version: str) -> bool:
        """True if it asks for something later than this version."""
        bounds = (each for each in SpecifierSet(self.allowed) if each.operator in (">=", ">", "~=", "=="))
        return any(
            not Package("", version).is_within(f">={each.version.removesuffix('.*')}") for each in bounds
        )


class Failure(NamedTuple):
    step: str  # as in "import h5py" or "save tensorflow.keras"
    text: str  # the traceback; after a crash, the log
    status: int | None = None  # of a process that died

    @property
    def summary(self) -> str:
        if self.status is not None:
            return f"the process ended with status {self.status}"
        return (_ERROR_LINE.findall(self.text) or self.text.strip().splitlines() or [""])[-1][:200]

    @property
    def evidence(self) -> str:
        kind, _, module = self.step.partition(" ")
        what = {"import": self.step, "devices": "listing the devices"}.get(kind, f"{kind} with {module}")
        return f"{what} fails: {self.summary}"

    @property
    def missing_modules(self) -> list[str]:
        return re.findall(r"No module named '([\w.]+)'", self.text)


@dataclass
class Installation:
    python: str  # as the user can type it
    version: str
    system: str = "Linux"
    machine: str = "x86_64"
    bits: int = 64
    has_avx: bool | None = None
    missing_libraries: list[str] = field(default_factory=list)  # of the Windows runtime
    packages: dict[str, Package] = field(default_factory=dict)
    shadows: dict[str, str] = field(default_factory=dict)  # by module, the file that hides it
    over_protobuf: list[str] = field(default_factory=list)  # a google/__init__.py, and its package or ""
    variables: dict[str, str] = field(default_factory=dict)
    driver: str = ""  # NVIDIA's
    in_kernel: bool = False
    shell_pip: str = ""  # the shell's pip, if it is another Python's
    other_kernel: str = ""  # the Python of Jupyter's default kernel, if it is another
    # What trying it showed.
    answers: dict[str, Any] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    log: str = ""
    missing_files: dict[str, list[str]] = field(default_factory=dict)
    replaced_files: dict[str, list[str]] = field(default_factory=dict)

    @property
    def python_release(self) -> str:
        return ".".join(map(str, release(self.version)))

    @cached_property
    def builds(self) -> list[Package]:
        """The packages that put TensorFlow's files in one place. The one to keep comes first."""
        named = [each for each in self.packages.values() if BUILD.fullmatch(each.name)]
        # On Windows and macOS, "tensorflow" holds nothing and only requires the real build.
        owners = [each for each in named if "tensorflow" in each.modules] or named[:1]
        together = [each for each in owners if each.site == owners[0].site]
        return sorted(together, key=lambda each: (len(list(self.unmet(each))), -each.installed_at))

    @property
    def tensorflow(self) -> Package | None:
        return self.builds[0] if self.builds else None

    @property
    def release(self) -> Release:
        return release(self.tensorflow.version) if self.tensorflow else ()

    @property
    def wants_legacy_keras(self) -> bool:
        return self.variables.get("TF_USE_LEGACY_KERAS") in ("1", "true", "True") and self.release >= (2, 14)

    @cached_property
    def stack(self) -> dict[str, Package]:
        """TensorFlow, Keras, and all that they require."""
        queue = [*self.builds[:1], *filter(None, map(self.packages.get, ("keras", "h5py")))]
        found: dict[str, Package] = {}
        for package in queue:
            if package.name not in found:
                found[package.name] = package
                queue += filter(None, (self.packages.get(each.package) for each in self.needs(package)))
        return found

    @property
    def core_failures(self) -> list[Failure]:
        """The failures of TensorFlow, of Keras and of what they require."""
        apart = {
            module
            for name, each in self.packages.items()
            if name not in self.stack
            for module in each.modules
        }
        apart |= {name.replace("-", "_") for name in COMPANIONS}
        apart -= {"tensorflow", "keras", "google"}
        return [each for each in self.failures if each.step.split()[-1].partition(".")[0] not in apart]

    def failure_of(self, step: str) -> Failure | None:
        return next((each for each in self.failures if each.step == step), None)

    def needs(self, package: Package) -> Iterator[Need]:
        platforms = {"Windows": "win32", "Darwin": "darwin"}
        environment = {
            "python_version": self.python_release,
            "python_full_version": self.version.rstrip("+"),
            "platform_system": self.system,
            "platform_machine": self.machine,
            "sys_platform": platforms.get(self.system, "linux"),
            "extra": "",
        }
        for text in package.requires:
            try:
                wanted = None if re.search(r"extra *==", text) else Requirement(text)
            except InvalidRequirement:
                continue
            if wanted and (not wanted.marker or wanted.marker.evaluate(environment)):
                yield Need(package, canonicalize_name(wanted.name), str(wanted.specifier))

    def unmet(self, package: Package) -> Iterator[Need]:
        for need in self.needs(package):
            found = self.packages.get(need.package)
            if not BUILD.fullmatch(need.package) and not (found and found.is_within(need.allowed)):
                yield need

    def packages_in(self, failure: Failure) -> list[Package]:
        """The packages that the error names, then those that it passed through, the innermost first."""
        modules = re.findall(r"\w+", failure.summary.replace("google.protobuf", "protobuf"))
        for path in reversed(_FRAME.findall(failure.text)):
            parts = re.split(r"[\\/]", re.split(r"-packages[\\/]", path)[-1].removesuffix(".py"))
            modules += [part for part in parts if part in self._owners][:1]
        found = (self._owners.get(module) for module in modules)
        return list({each.name: each for each in found if each}.values())

    @cached_property
    def _owners(self) -> dict[str, Package]:
        owners = {
            module: each for each in [*self.packages.values(), *self.builds[:1]] for module in each.modules
        }
        owners.pop("google", None)
        return owners | {name: self.packages[name] for name in ("protobuf", "keras") if name in self.packages}
