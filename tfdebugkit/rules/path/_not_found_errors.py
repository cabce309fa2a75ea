"""How TensorFlow says that a path leads to no model. The words are the same whatever is wrong with it."""

NO_CHECKPOINT = [
    "Failed to find any matching files for {path}",
    "Failed to get matching files on {path}",
    "passed save_path is not a valid checkpoint: {path}",
    "Restore called with invalid save path: <{path}|>",
    "checkpoint path {path} <does not|doesn't> exist",
    "Input checkpoint {path} doesn't exist",
    "Checkpoint not found at {path}",
    "filepath {path} appears to be a SavedModel directory, but checkpoint either",
]
NO_SAVED_MODEL = [
    "SavedModel file does not exist at: <{path}{ saved_model.pbtxt|{path}>",
    "Could not find SavedModel .pb or .pbtxt at supplied export directory path: {path}",
    "SavedModel not found in export directory: {path}",
    "specified file path does not appear to contain a ... SavedModel bundle ... Specified file path: {path}",
    "Trying to load a model of incompatible/unknown type. {path} contains neither",
]
