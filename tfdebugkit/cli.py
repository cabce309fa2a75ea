"""Arguments in, a rendered result out."""

import gc
import json
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tfdebugkit import api
from tfdebugkit.engine.options import parse_input
from tfdebugkit.files.paths import local
from tfdebugkit.formatting import aligned
from tfdebugkit.render.summaries import visible
from tfdebugkit.render.text import to_text
from tfdebugkit.report import Result, UsageError
from tfdebugkit.rules import all_rules

WRONG_CALL, INTERRUPTED = 2, 130
MOST_PROCESSES = 8

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else.")


def judging_options(command: Callable[..., Any]) -> Callable[..., Any]:
    options = [
        click.option("--checkpoint", metavar="PATH", help="Hold the graph against these weights."),
        click.option(
            "--input",
            "inputs",
            metavar="NAME=6,256",
            multiple=True,
            callback=lambda context, option, texts: dict(map(parse_input, texts)),
            help="An input and its shape, to follow through the graph. Repeatable.",
        ),
        click.option("--quick", is_flag=True, help="Skip the data's checksums; fix also skips TensorFlow."),
        click.option("--written-by", metavar="VERSION", help="The TensorFlow that wrote a frozen graph."),
        click.option("--python", metavar="PATH", help="Judge for the TensorFlow of this interpreter."),
        click.option(
            "--op-library", metavar="FILE", multiple=True, help="Load your own compiled ops. Repeatable."
        ),
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def show(result: Result, as_json: bool) -> int:
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        click.echo(to_text(result, colour=not os.environ.get("NO_COLOR")))
    return 0 if result.ok else 1


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tfdebugkit")
def commands() -> None:
    """Find out why a TensorFlow model will not restore, load or run, and repair a copy.

    Exit status: 0, no error found; 1, errors found; 2, a wrong call or input past a limit.
    """


@commands.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@judging_options
@click.option("--html", metavar="FILE", help="Also write the report as one self-contained page.")
def check(paths: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """Every reason why these will not load, run or train.

    PATH is a folder, a checkpoint's prefix, a graph, or any one file of a model.
    """
    api.processes = min(os.cpu_count() or 1, MOST_PROCESSES)
    return show(api.check(*paths, **options), as_json)


def parse_rename(text: str) -> tuple[str, str]:
    pattern, equals, replacement = text.rpartition("=")
    if not equals or not pattern:
        raise UsageError(f"--rename takes PATTERN=REPLACEMENT, such as ^tower_0/=, not {text!r}")
    return pattern, replacement


@commands.command()
@click.argument("path")
@click.option("-o", "--out", metavar="OUT", required=True, help="A new folder for the copy.")
@click.option("--unsafe", is_flag=True, help="Also make repairs that rest on a guess or change a type.")
@click.option("--dry-run", is_flag=True, help="Show the plan, and write nothing.")
@click.option(
    "--rename",
    metavar="PATTERN=NEW",
    multiple=True,
    callback=lambda context, option, texts: dict(map(parse_rename, texts)),
    help="Rename variables by regular expression. Repeatable.",
)
@click.option("--drop", metavar="PATTERN", multiple=True, help="Leave matching variables out. Repeatable.")
@click.option("--saved-model", is_flag=True, help="Write a SavedModel that TensorFlow 2 can call.")
@click.option(
    "--output", "outputs", metavar="NAME", multiple=True, help="An output of inference. Repeatable."
)
@click.option("--reference", metavar="FILE.npz", help="Inputs and expected outputs, by tensor name.")
@click.option(
    "--reference-python", metavar="PATH", help="Compare with the original, run by this interpreter."
)
@click.option("--trust", is_flag=True, help="Run the model even if it may touch files or the network.")
@judging_options
def fix(path: str, out: str, as_json: bool, **options: Any) -> int:
    """Write a repaired copy into the new folder OUT, and verify it."""
    watched = sys.stderr.isatty() and not as_json
    on_step = (lambda step: click.echo(f"{visible(step)}...", err=True)) if watched else None
    return show(api.fix(path, out, on_step=on_step, **options), as_json)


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
@click.argument("path")
@json_option
def inspect(path: str, as_json: bool) -> int:
    """Variables, inputs, outputs, signatures, ops and writer version."""
    return show(api.inspect(path), as_json)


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
        click.echo("\n".join(aligned([(each.family, each.name, each.title) for each in rules.values()])))
    elif found := rules.get(name.replace("_", "-")):
        click.echo(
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
        return refuse(str(error))
    except MemoryError:
        return refuse("this input needs more memory than is available")
    except click.Abort:
        return INTERRUPTED


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Being told to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A large graph is many small objects, and none of them garbage.
    gc.set_threshold(200_000)
    sys.exit(run())
