def appended(table, other, ignore_index=False, verify_integrity=False, sort=False):
    """The `append` of a DataFrame or a Series: a copy with more rows."""
    import pandas as pd

    is_frame = isinstance(table, pd.DataFrame)
    if is_frame and isinstance(other, (dict, pd.Series)):
        other = pd.DataFrame([other])
    elif is_frame and isinstance(other, list) and other and not isinstance(other[0], pd.DataFrame):
        other = pd.DataFrame(other)
    parts = [table, *other] if isinstance(other, (list, tuple)) else [table, other]
    if is_frame and not len(table):  # Its empty columns would turn numbers into objects.
        rows = pd.concat(parts[1:] or parts, ignore_index=ignore_index, sort=sort)
        return rows.reindex(columns=table.columns.union(rows.columns, sort=False))
    return pd.concat(parts, ignore_index=ignore_index, verify_integrity=verify_integrity, sort=sort)
