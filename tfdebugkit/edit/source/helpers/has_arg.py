def has_arg(fn, name, accept_all=False):
    """True if `fn` names this keyword, or with `accept_all` takes any keyword."""
    import inspect

    spec = inspect.getfullargspec(fn)
    return name in spec.args + spec.kwonlyargs or accept_all and spec.varkw is not None
