"""The small models of the lessons. Importing one imports TensorFlow."""
