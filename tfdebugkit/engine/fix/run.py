"""Hand a job to the repair of a project, or of one model. Each is imported only for its own jobs."""

from pathlib import Path

from tfdebugkit.advice import advise
from tfdebugkit.engine.check.diagnosis import refuse_unknown_rules, unavailable
from tfdebugkit.engine.fix import staging
from tfdebugkit.options import Options, Request
from tfdebugkit.programs.project import Project, project_at
from tfdebugkit.report import FixReport, UsageError
from tfdebugkit.targets.errors import TensorFlowUnavailable


def fix(path: str, out: str, options: Options, request: Request) -> FixReport:
    if options.quick and request.has_reference and not request.run:
        raise UsageError("a quick fix runs nothing, so it cannot compare with a reference")
    refuse_unknown_rules(options)
    try:
        if project := project_to_fix(path, options, request):
            from tfdebugkit.engine.project.fix import fix_project

            return fix_project(project, Path(out), options, request)
        if request.diff or request.run:
            raise UsageError(advise("{--diff} and {--run} are for programs, and this is a job on one model"))
        from tfdebugkit.engine.fix.model import fix_model
        from tfdebugkit.engine.reading import locate_with_checkpoint

        location = locate_with_checkpoint(path, options)
        staging.refuse_bad_destination(Path(out), location)
        return fix_model(location, out, options, request)
    except TensorFlowUnavailable as error:
        return FixReport([unavailable(error)])


def project_to_fix(path: str, options: Options, request: Request) -> Project | None:
    """A program, or a folder with programs or several models, unless an option is about one model."""
    of_one_model = (request.form, request.rename, request.drop, request.reference)
    if any((*of_one_model, options.checkpoint, options.outputs, options.inputs)) or not (
        project := project_at(path)
    ):
        return None
    if project.programs or project.named:
        return project
    from tfdebugkit.formats.locate import SeveralModels, locate_one

    try:
        return None if locate_one(path) else project
    except SeveralModels:
        return project
