"""Every form of an op that has a lowering."""

from tfdebugkit.edit.op_form import OpForm

FORMS: list[OpForm] = [
    OpForm(
        ("GatherTree", "Addons>GatherTree"),
        "gather_tree.gather_tree",
        inputs=("T", "T", "int32", "T"),
        outputs=("beams",),
        remark="With an end token (1.5 and later). A parent id outside the beam is an error.",
    ),
    OpForm(
        ("GatherTree",),
        "gather_tree.gather_tree_without_end_token",
        inputs=("T", "T", "T"),
        outputs=("beams",),
        remark="Without an end token (1.2 to 1.4). A length past the last step is an error.",
    ),
]
