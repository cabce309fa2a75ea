"""Advice that the rules of several families give."""

from tfdebugkit.advice import advise

PORT = advise("to port the whole program, run: {tfdebugkit fix . -o fixed}")
PIN = advise("to find the release on which the program runs unchanged, run: {tfdebugkit pin .}")
IN_A_GRAPH = "put graph code, with its session, under: with tf.Graph().as_default():"
INSTALL_TF_KERAS = 'python -m pip install --no-deps "tf-keras==X.Y.*"'
WITH_KERAS_2 = (
    f"stay on Keras 2 with: {INSTALL_TF_KERAS}\n"
    'then start Python again, and before any import write: import os; os.environ["TF_USE_LEGACY_KERAS"] = "1"'
)
