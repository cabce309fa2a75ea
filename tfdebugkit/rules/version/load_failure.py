"""TensorFlow could not load or run the model, for a reason that no other rule found.

`fix` loads its copy in a child process. If TensorFlow raises, crashes or passes the time limit there, this
finding gives its own words, and no copy is kept. The limit is 300 seconds for each step; the environment
variable `TFDEBUGKIT_TIME_LIMIT` changes it.
"""
