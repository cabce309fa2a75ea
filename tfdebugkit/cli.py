"""Arguments in, a rendered result out."""

import json
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tfdebugkit import api
from tfdebugkit.files.paths import local
from tfdebugkit.formatting import aligned
from tfdebugkit.options import Option, Options, Request, declared, from_keywords
from tfdebugkit.render.summaries import visible
from tfdebugkit.render.text import to_text
from tfdebugkit.report import Result, UsageError
from tfdebugkit.rules import all_rules

WRONG_CALL, INTERRUPTED = 2, 130
MOST_PROCESSES = 8
Command = Callable[..., Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else.")


def with_options(*groups: type, for_fix: bool) -> Callable[[Command], Command]:
    """Gives a command the options that these groups declare."""

    def decorate(command: Command) -> Command:
        options = {name: option for group in groups for name, option in declared(group).items()}
        for name, option in reversed(options.items()):
            if for_fix or not option.only_for_fix:
                command = _click_option(name, option)(command)
        return command

    return decorate


def _click_option(name: str, option: Option) -> Callable[[Command], Command]:
    def collect(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
        return dict(map(option.parse_pair, value)) if option.parse_pair else value

    return click.option(
        option.flag,
        name,
        metavar=option.metavar,
        is_flag=option.metavar is None,
        multiple=option.repeatable,
        callback=collect,
        help=f"{option.help} Repeatable." if option.repeatable else option.help,
    )


def say(text: str) -> None:
    try:
        click.echo(text, nl=False)
        click.echo()  # An unbuffered stream shows that it took only a part by failing at the next write.
    except BrokenPipeError:  # Click ends quietly.
        raise
    except OSError as error:
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115  What is left in the buffer would fail again at exit.
        raise UsageError(f"the report could not be written to standard output: {error.strerror}") from None


def show(result: Result, as_json: bool) -> int:
    if as_json:
        say(json.dumps(result.to_dict()))
    else:
        say(to_text(result, colour=not os.environ.get("NO_COLOR")))
    return 0 if result.ok else 1


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tfdebugkit")
def commands() -> None:
    """Find out why a TensorFlow model will not restore, load or run, and repair a copy.

    Exit status: 0, no error found; 1, errors found; 2, a wrong call or input past a limit.
    """


@commands.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@with_options(Options, for_fix=False)
@click.option("--html", metavar="FILE", help="Also write the report as one self-contained page.")
@json_option
def check(paths: tuple[str, ...], html: str | None, as_json: bool, **options: Any) -> int:
    """Every reason why these will not load, run or train.

    PATH is a folder, a script, a notebook, a checkpoint's prefix, a graph, a Keras file, or any one file of a
    model.
    """
    processes = min(os.cpu_count() or 1, MOST_PROCESSES)
    return show(api.check_models(paths, from_keywords(Options, options), html, processes), as_json)


@commands.command()
@click.argument("path")
@click.option("-o", "--out", metavar="OUT", help="A new folder for the copy.")
@with_options(Request, Options, for_fix=True)
@click.option("--saved-model", is_flag=True, help="The same as --to saved-model.")
@json_option
def fix(path: str, out: str | None, as_json: bool, **options: Any) -> int:
    """Write a repaired copy into the new folder OUT, and verify it."""
    watched = sys.stderr.isatty() and not as_json
    on_step = (lambda step: click.echo(f"{visible(step)}...", err=True)) if watched else None
    if out is None and not options["diff"]:
        raise click.UsageError("Missing option '-o' / '--out'.")
    report = api.fix(path, out, on_step=on_step, **options)
    if report.diff is None or as_json:
        return show(report, as_json)
    click.echo(report.diff.encode(errors="surrogateescape"), nl=False)
    click.echo(to_text(Result(report.findings, report.skipped)), err=True)
    return 0 if report.ok else 1


@commands.command()
@click.argument("file", metavar="[FILE|-]", default="-")
@json_option
def explain(file: str, as_json: bool) -> int:
    """The cause behind a traceback, a log, or a notebook's failed cells."""
    from tfdebugkit.engine.explain import logs

    if file == "-" and sys.stdin.isatty():
        click.echo(
            f"Paste the error, then press {'Ctrl-Z and Enter' if os.name == 'nt' else 'Ctrl-D'}.", err=True
        )
    text = logs.read_log(sys.stdin.buffer.read(logs.LIMIT + 1) if file == "-" else Path(local(file)))
    explanation = api.explain(text)
    show(explanation, as_json)
    return 0 if explanation.findings else 1


@commands.command()
@click.option("--python", metavar="PATH", help="Examine this interpreter, which needs nothing of ours.")
@json_option
def doctor(python: str | None, as_json: bool) -> int:
    """What is wrong with an installation, and the pip commands that cure it."""
    return show(api.doctor(python), as_json)


@commands.command()
@click.argument("path")
@click.option("-o", "--out", metavar="FILE", help="Write a new environment.yml or requirements.txt.")
@json_option
def pin(path: str, out: str | None, as_json: bool) -> int:
    """The Python and the packages on which a project runs unchanged."""
    return show(api.pin(path, out), as_json)


@commands.command()
@click.argument("path")
@click.option("--find", metavar="PATTERN", help="List the nodes whose name or op matches.")
@json_option
def inspect(path: str, find: str | None, as_json: bool) -> int:
    """Variables, inputs, outputs, signatures, ops and writer version."""
    return show(api.inspect(path, find), as_json)


@commands.command()
@click.argument("a")
@click.argument("b")
@json_option
def diff(a: str, b: str, as_json: bool) -> int:
    """What changed between two checkpoints or graphs."""
    return show(api.diff(a, b), as_json)


@commands.command()
@click.argument("name", required=False)
def rule(name: str | None) -> int:
    """List the rules, or show one's page."""
    rules = all_rules()
    if name is None:
        say("\n".join(aligned([(each.family, each.name, each.title) for each in rules.values()])))
    elif found := rules.get(name.replace("_", "-")):
        say(
            f"{found.name} ({found.family})\n\n{found.page}"
            + (f"\n\nLesson: {found.lesson}" if found.lesson else "")
        )
    else:
        from rapidfuzz import process

        raise UsageError(
            f"there is no rule {name!r}. The nearest is {process.extract(name, list(rules))[0][0]}."
        )
    return 0


@commands.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[FOLDER] [-- JUPYTER ARGS]", nargs=-1, type=click.UNPROCESSED)
@click.option("--handouts", is_flag=True, help="Export the lessons as HTML handouts and slides instead.")
def lab(arguments: tuple[str, ...], handouts: bool) -> int:
    """Put the notebooks in FOLDER, never over edited ones, and open them in JupyterLab."""
    folder = local(arguments[0]) if arguments and not arguments[0].startswith("-") else None
    if handouts:
        from tfdebugkit.notebook.handouts import export_handouts

        click.echo("\n".join(visible(str(path)) for path in export_handouts(Path(folder or os.curdir))))
        return 0
    from tfdebugkit.notebook.lab import open_lab

    return open_lab(folder, list(arguments[folder is not None :]))


def refuse(message: str) -> int:
    if "--json" in sys.argv[1:]:
        click.echo(json.dumps(Result().to_dict() | {"error": message}))
    click.echo(f"tfdebugkit: {visible(message)}", err=True)
    return WRONG_CALL


def run() -> int:
    try:
        return commands.main(prog_name="tfdebugkit", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return WRONG_CALL
    except click.ClickException as error:
        return refuse(f"{error.format_message()} See --help.")
    except UsageError as error:
        return refuse(str(error.args[0]))
    except MemoryError:
        return refuse("this input needs more memory than is available")
    except click.Abort:
        return INTERRUPTED


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Being told to stop cleans up as Ctrl-C does.
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK") and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    sys.exit(run())
