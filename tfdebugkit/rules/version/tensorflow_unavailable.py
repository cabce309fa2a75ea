"""TensorFlow cannot be imported.

tfdebugkit asks the installed TensorFlow once for its file schemas, ops and kernels, and caches the answer.
The finding gives the reason why the import, or the loading of an op library, failed. Nothing could be
checked.
"""
