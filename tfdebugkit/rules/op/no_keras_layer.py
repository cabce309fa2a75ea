"""A graph has ops that `fix --to keras` cannot turn into layers.

Only feed-forward nets are lifted. Loops, branches on the data, random numbers, tables and text have no
exact form in stock layers, so nothing is written. `--to saved-model` keeps such ops and can be trained
too. `--output` can end the model before them, and `tfdebugkit.load_weights` fills a Keras model that you
build yourself, recurrent layers included.
"""
