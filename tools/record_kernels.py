"""Record what the original kernels compute, for the tests of their lowerings.

Usage: python tools/record_kernels.py FOLDER [VERSION...]
FOLDER holds the environments of tools/old_environments.sh. Writes tests/fixtures/kernels/VERSION.json.gz.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from kernels import image_cases as images
from kernels import storage
from kernels import tensor_cases as tensors
from kernels import token_cases as tokens

FIXTURES = Path(__file__).resolve().parent.parent / "tests" / "fixtures" / "kernels"

MOVED_TO_ADDONS = [tokens.gather_tree, images.resampler, images.adjust_hsv, images.connected_components]
CASES = {
    "1.0.1": [images.transform_without_interpolation, tensors.tile_grad],
    "1.2.1": [tokens.gather_tree_without_end_token],
    "1.5.0": [tokens.gather_tree, images.transform, tensors.periodic_resample],
    "1.15.5": MOVED_TO_ADDONS
    + [
        images.transform_to_size,
        images.adjust_contrast,
        tensors.periodic_resample,
        tensors.periodic_resample_grad,
        tensors.reduce_slice,
        tensors.compare_and_bitpack,
        tensors.batch_norm,
        tensors.top_k,
        images.connected_words,
        tensors.periodic_shrink,
        tensors.self_adjoint_eig,
        tokens.feature_cross,
    ],
    "2.1.4": [tensors.rrelu],
    "2.2.3": [tensors.activations, images.transform_to_size, images.distances_of_floats],
    "2.15.1": MOVED_TO_ADDONS + [images.distances_of_bytes, images.correlation_cost, tokens.embedding_bag],
}


def record():
    from kernels import original

    tf = original.tf
    recording = {"tensorflow": tf.__version__, "addons": None, "definitions": {}, "cases": []}
    if tf.__version__.startswith("2."):
        import tensorflow_addons

        recording["addons"] = tensorflow_addons.__version__
    original.load_op_libraries()
    # With more threads, the gradient of CorrelationCost has a race.
    config = tf.ConfigProto(intra_op_parallelism_threads=1)
    for cases in CASES[tf.__version__]:
        for name, attrs, runs in cases(np.random.RandomState(int(tf.__version__.replace(".", "")))):
            op = "Addons>" + name if recording["addons"] else name
            graph, feeds, fetches = original.build(op, attrs, runs[0])
            results = []
            with tf.Session(graph=graph, config=config) as session:
                for inputs in runs:
                    try:
                        outputs = [
                            np.asarray(each) for each in session.run(fetches, dict(zip(feeds, inputs)))
                        ]
                    except (tf.errors.InvalidArgumentError, tf.errors.UnimplementedError):
                        outputs = None
                    results.append({"inputs": inputs, "outputs": outputs})
            recording["definitions"][op] = original.describe(op)
            recording["cases"].append({"op": op, "attrs": attrs, "runs": results})
    storage.save(FIXTURES / (tf.__version__ + ".json.gz"), recording)


if __name__ == "__main__":
    if sys.argv[1:] == ["--here"]:
        record()
    elif len(sys.argv) < 2:
        sys.exit(__doc__)
    else:
        for version in sys.argv[2:] or CASES:
            subprocess.run([str(Path(sys.argv[1], version, "bin", "python")), __file__, "--here"], check=True)
