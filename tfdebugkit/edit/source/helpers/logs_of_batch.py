def logs_of_batch(callback, batch, logs):
    """The figures of this batch alone, as old Keras gave them. Today's are means over the epoch so far."""
    metrics = [
        each for outer in callback.model.metrics for each in getattr(outer, "metrics", None) or [outer]
    ]
    sums = {each.name: (float(each.total), float(each.count)) for each in metrics if hasattr(each, "count")}
    before, callback.sums_so_far = callback.sums_so_far if batch else {}, sums
    logs = dict(logs, batch=batch, size=int(sums["loss"][1] - before.get("loss", (0, 0))[1]))
    for name in sums.keys() & logs.keys():
        total, count = before.get(name, (0, 0))
        logs[name] = (sums[name][0] - total) / (sums[name][1] - count or 1)
    return logs
