"""Find the model inside a training graph: its predictions, data inputs and switches."""
