def as_it_is(method):
    """Stands for a decorator of old Keras that has nothing left to do."""
    return method
