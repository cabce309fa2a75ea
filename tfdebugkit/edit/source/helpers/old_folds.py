class old_folds:
    """The splitters of sklearn.cross_validation, as lists of the rows to train on and the rows to test."""

    @staticmethod
    def KFold(n, n_folds=3, shuffle=False, random_state=None):
        from sklearn import model_selection

        splitter = model_selection.KFold(
            n_folds, shuffle=shuffle, random_state=random_state if shuffle else None
        )
        return list(splitter.split(range(n)))

    @classmethod
    def StratifiedKFold(cls, y, n_folds=3, shuffle=False, random_state=None):
        import numpy as np
        from sklearn.utils import check_random_state

        y, random = np.ravel(y), check_random_state(random_state)
        folds = np.zeros(len(y), int)
        for label in np.unique(y):
            rows = np.flatnonzero(y == label)
            for fold, (_, test) in enumerate(cls.KFold(max(len(rows), n_folds), n_folds, shuffle, random)):
                folds[rows[test[test < len(rows)]]] = fold
        return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(n_folds)]
