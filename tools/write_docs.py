"""Write docs/rules.md, and the generated tables of docs/legacy-models.md."""

import re
from pathlib import Path

from tfdebugkit.edit.graph.gained_inputs import OLD_INPUT_COUNTS
from tfdebugkit.edit.graph.op_forms import FORMS
from tfdebugkit.edit.graph.successors import SUCCESSORS
from tfdebugkit.edit.graph.zero_initializers import OPS as ZERO_INITIALIZERS
from tfdebugkit.report import FAMILIES
from tfdebugkit.rules import all_rules
from tfdebugkit.rules.version._changes import CHANGES

DOCS = Path(__file__).resolve().parent.parent / "docs"
NOTICE = "<!-- Written by tools/write_docs.py (`make docs`) from the rules' own pages. -->"


def table(heading, rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in [heading, ["---"] * len(heading), *rows])


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def rules_page():
    rules = all_rules().values()
    index = [
        (family, ", ".join(f"[{r.name}](#{r.name})" for r in rules if r.family == family))
        for family in FAMILIES
    ]
    parts = [
        "# Rules",
        NOTICE,
        "`tfdebugkit rule NAME` shows the same pages.",
        table(["Family", "Rules"], index),
    ]
    for rule in rules:
        lesson = f" Lesson: [{rule.lesson}](../notebooks/{rule.lesson}.ipynb)." if rule.lesson else ""
        parts += [f"## {rule.name}", rule.page, f"Family: {rule.family}.{lesson}"]
    return "\n\n".join(parts) + "\n"


def ops_table():
    rows = [(code(form.ops), form.remark) for form in FORMS]
    rows += [
        (code(ZERO_INITIALIZERS), "Become an assignment of zeros."),
        (code(SUCCESSORS), "Renamed to their successors."),
        ("`TensorArray*`, `TensorArray*V2`", "Become the V3 ops, outside functions."),
        (code(OLD_INPUT_COUNTS), "Get the input that they gained."),
    ]
    return table(["Op", "Repair"], rows)


def changes_table():
    rows = [(f"`{each.op}`", ".".join(map(str, each.last_old)), each.what) for each in CHANGES]
    return table(["Op", "Old answer up to", "What changed"], rows)


def legacy_page():
    text = (DOCS / "legacy-models.md").read_text("utf-8")
    for name, content in (("ops", ops_table()), ("changes", changes_table())):
        start, end = f"<!-- {name}: written by tools/write_docs.py -->\n", f"<!-- end of {name} -->"
        before, _, after = re.split(f"({re.escape(start)}.*?{end})", text, flags=re.S)
        text = f"{before}{start}{content}\n{end}{after}"
    return text


def pages():
    return {DOCS / "rules.md": rules_page(), DOCS / "legacy-models.md": legacy_page()}


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_text(page, "utf-8")
