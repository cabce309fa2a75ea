"""The names that the layers of ResNet50 had up to Keras 2.2, and those that they have now."""

import re

BLOCKS = [
    f"conv{stage}_block{n}" for stage, count in ((2, 3), (3, 4), (4, 6), (5, 3)) for n in range(1, count + 1)
]
RELUS = ["conv1_relu", *(f"{block}_{part}" for block in BLOCKS for part in ("1_relu", "2_relu", "out"))]
NAMES = {
    "conv1": "conv1_conv",
    "bn_conv1": "conv1_bn",
    "fc1000": "predictions",
}
NUMBERED = {"activation": RELUS, "add": [f"{block}_add" for block in BLOCKS]}
BRANCHES = ("1", "2a", "2b", "2c")


def resnet50_name(old: str, counts_from_one: bool) -> str | None:
    if numbered := re.fullmatch(r"(activation|add)_(\d+)", old):
        return dict(enumerate(NUMBERED[numbered[1]], counts_from_one)).get(int(numbered[2]))
    match = re.fullmatch(r"(res|bn)([2-5])([a-f])_branch(1|2[abc])", old)
    if not match:
        return NAMES.get(old)
    kind, block = "conv" if match[1] == "res" else "bn", "abcdef".index(match[3]) + 1
    return f"conv{match[2]}_block{block}_{BRANCHES.index(match[4])}_{kind}"
