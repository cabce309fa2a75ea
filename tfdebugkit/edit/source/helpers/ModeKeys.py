class ModeKeys:
    """The three texts by which Estimators told their modes apart."""

    TRAIN, EVAL, PREDICT, INFER = "train", "eval", "infer", "infer"
