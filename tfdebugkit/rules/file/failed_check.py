"""A check could not judge the model.

Its code raised an error, most often on a node or layer that is malformed in a way that reading did not
notice. The other checks still ran. What this one looks for may be wrong with the model too, so the result is
not clean. If the model does load in TensorFlow, the fault is tfdebugkit's: please report it with the finding.
"""
