"""Removed ops that live on under another name."""

from tfdebugkit.edit.graph.nodes import drop_attrs, forget_op, respell_outputs
from tfdebugkit.graph.op_defs import output_names
from tfdebugkit.graph.view import Site
from tfdebugkit.targets.protos import (
    OpDefs,
)

_BATCHED = (
    "Cholesky CholeskyGrad MatrixBandPart MatrixDeterminant MatrixDiag MatrixDiagPart MatrixInverse"
    " MatrixSetDiag"
    " MatrixSolve MatrixSolveLs MatrixTriangularSolve SelfAdjointEigV2 Svd FFT FFT2D FFT3D IFFT IFFT2D IFFT3D"
)
SUCCESSORS = {f"Batch{op}": op for op in _BATCHED.split()} | {
    "Inv": "Reciprocal",
    "InvGrad": "ReciprocalGrad",
    "PlaceholderV2": "Placeholder",
}


def rename_op(site: Site, successor: str, ops: OpDefs) -> None:
    node, old = site.node, site.node.op
    before = output_names(node, ops[old]) if old in ops else []
    node.op = successor
    known = {attr.name for attr in ops[successor].attr}
    drop_attrs(node, *[name for name in node.attr if name not in known and not name.startswith("_")])
    respell_outputs(site, dict(zip(before, output_names(node, ops[successor]), strict=False)))
    forget_op(site.scope, old)
