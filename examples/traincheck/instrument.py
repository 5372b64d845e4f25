"""Four ways to watch a library's calls, from not at all to line by line."""

import collections
import inspect
import json
import sys
import time

trace = collections.deque(maxlen=1000)


def record(event, function):
    trace.append(json.dumps({"event": event, "function": function, "time": time.time_ns()}))


def wrap(module, name):
    original = getattr(module, name)

    def traced(*args, **kwargs):
        record("call", name)
        result = original(*args, **kwargs)
        record("return", name)
        return result

    setattr(module, name, traced)


def systrace(module):
    def on_event(frame, event, _):
        if frame.f_globals is not vars(module):
            return None
        record(event, frame.f_code.co_name)
        return on_event

    sys.settrace(on_event)


def monkey_patch(module):
    for name, _ in inspect.getmembers(module, inspect.isfunction):
        wrap(module, name)


METHODS = {
    "naive": lambda module: None,
    "systrace": systrace,
    "monkey-patch": monkey_patch,
    "selective": lambda module: wrap(module, "train_step"),
}
