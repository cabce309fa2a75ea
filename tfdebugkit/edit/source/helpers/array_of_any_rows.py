def array_of_any_rows(rows):
    """An array of objects where the rows' parts differ in shape, as NumPy made up to 1.23."""
    import numpy as np

    try:
        return np.array(rows)
    except ValueError:
        return np.array(rows, dtype=object)
