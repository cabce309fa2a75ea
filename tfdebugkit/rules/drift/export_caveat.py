"""An export works, and falls short of what you may expect of it.

`fix --to` reports this where batch norm has no trained moving averages, where the model writes to its own
variables as it runs, and where TensorFlow takes no gradient of the result. The finding says which.
"""
