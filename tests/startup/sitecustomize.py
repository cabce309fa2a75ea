"""Runs first in each Python that the tests start.

TensorFlow's import makes a million objects that stay in use. Searching them for garbage, on the way in
and on the way out, is a quarter of such a process's time.
"""

import atexit
import gc

gc.set_threshold(200_000)
atexit.register(gc.freeze)
