"""The facts of each minor release of TensorFlow, as tools/record_releases.py recorded them from its wheel."""
