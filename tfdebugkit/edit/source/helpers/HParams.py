class HParams:
    """A set of hyperparameters, as tf.contrib.training had it."""

    def __init__(self, **values):
        vars(self).update(values)

    def values(self):
        return dict(vars(self))

    def get(self, name, default=None):
        return vars(self).get(name, default)

    def set_hparam(self, name, value):
        setattr(self, name, value)

    add_hparam = set_hparam

    def override_from_dict(self, values):
        vars(self).update(values)
        return self

    def parse_json(self, text):
        import json

        return self.override_from_dict(json.loads(text))

    def to_json(self, **settings):
        import json

        return json.dumps(self.values(), **settings)

    def parse(self, text):
        import re

        def like(old, new):
            return new.lower() in ("true", "1") if isinstance(old, bool) else type(old)(new)

        for name, new in re.findall(r"(\w+)\s*=\s*(\[[^\]]*\]|[^,]*)", text):
            old = getattr(self, name)
            is_list = isinstance(old, list)
            setattr(
                self, name, [like(old[0], e) for e in new[1:-1].split(",")] if is_list else like(old, new)
            )
        return self
