"""Find and trace the lowering of a node, on today's TensorFlow."""

import functools
import json

from tfdebugkit.edit.graph.op_forms import FORMS
from tfdebugkit.worker.trace import trace


def input_types(form, attrs):
    """As `trace` takes them: a list for each list-typed input."""

    def resolve(name):
        count, _, repeated = name.rpartition("*")
        return [repeated] * attrs[count] if count else attrs.get(name, name)

    return [resolve(name) for name in form.inputs]


def form_of(op, attrs, inputs):
    given = ["string" if array.dtype == object else array.dtype.name for array in inputs]
    for form in FORMS:
        if op in form.ops:
            nested = [each if isinstance(each, list) else [each] for each in input_types(form, attrs)]
            if sum(nested, []) == given:
                return form
    raise LookupError("no form of {} takes {}".format(op, given))


def request_for(form, attrs):
    """The arguments of `trace`."""
    taken = {name: attrs.get(name, default) for name, default in form.attrs.items()}
    return [form.lowering, input_types(form, attrs), taken]


def library_for(form, attrs):
    return _traced(json.dumps(request_for(form, attrs)))


@functools.cache
def _traced(request):
    return trace(*json.loads(request))
