"""Cut the model out of a training graph, and make it fit for inference."""
