"""A binary file's line ends were converted.

Git with `core.autocrlf`, or FTP in text mode, turns each LF byte into CRLF, or the reverse. `fix` undoes it
where the checksums then prove the result. A graph has no checksums, so undoing it there is unsafe. Bytes that
a conversion removed cannot be put back.
"""

from collections.abc import Iterator

from tfdebugkit.files import line_ends
from tfdebugkit.rules.case import Case
from tfdebugkit.rules.file import _damage
from tfdebugkit.rules.problem import Problem, Repair


def check(case: Case) -> Iterator[Problem]:
    damages = case.model.damaged("line_ends")

    def undo() -> None:
        for each in damages:
            line_ends.undo(each.file)

    advice = 'transfer it again as binary; for Git, add "* binary" to a .gitattributes beside it'
    if all(each.undone for each in damages):
        proven = all(each.undone == "checks" for each in damages)
        evidence = (
            "every checksum is good" if proven else "it parses, but a graph has no checksum to prove it"
        )
        evidence, repair = (
            f"with CRLF turned back into LF, {evidence}",
            Repair("Turn CRLF back into LF", undo, proven),
        )
        advice += f". Or run: {case.fix_command(*[] if proven else ['--unsafe'])}"
    else:
        evidence, repair = (
            "undoing it does not give a sound file: some CRLF pairs were in the data itself",
            None,
        )
    shrunk = any(each.missing_bytes for each in damages)
    change = (
        "seems to have had {} line ends converted from CRLF to LF"
        if shrunk
        else "had {} line ends converted to CRLF"
    )
    verbs = (change.format("its"), change.format("their").replace("seems", "seem"))
    yield from _damage.problem(case, "line_ends", verbs, advice, [evidence], repair)
