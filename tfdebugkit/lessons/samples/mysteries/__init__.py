"""One module per lesson, whose `build(seed)` really breaks a model and returns the Mystery."""
