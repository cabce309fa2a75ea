"""Lift a graph into Keras layers."""
