class keras_wrappers:
    """The wrappers that Keras 2 had for scikit-learn."""

    class KerasRegressor:
        def __init__(self, build_fn=None, **sk_params):
            self.build_fn, self.sk_params = build_fn, sk_params

        def get_params(self, deep=True):
            return {**self.sk_params, "build_fn": self.build_fn}

        def set_params(self, **params):
            self.sk_params.update(params)
            return self

        def __sklearn_tags__(self):
            from sklearn.utils import Tags, TargetTags

            # The old classifier was not given stratified folds, so it is known as one only once it is fitted.
            kind = "classifier" if hasattr(self, "classes_") else None
            return Tags(estimator_type=kind, target_tags=TargetTags(required=True))

        def __sklearn_is_fitted__(self):
            return hasattr(self, "model")

        def filter_sk_params(self, function, override=None):
            import inspect

            taken = inspect.signature(function).parameters
            return {name: value for name, value in self.sk_params.items() if name in taken} | (override or {})

        def targets(self, y):
            import numpy as np

            y, loss = np.asarray(y), getattr(self.model.loss, "__name__", self.model.loss)
            if loss == "categorical_crossentropy" and y.ndim == 1:
                return np.eye(self.model.outputs[0].shape[-1])[y]
            return y

        def fit(self, x, y, **kwargs):
            build = self.build_fn or self.__call__
            self.model = build(**self.filter_sk_params(build))
            return self.model.fit(x, self.targets(y), **self.filter_sk_params(self.model.fit, kwargs))

        def outputs(self, x, kwargs):
            return self.model.predict(
                x, **{"verbose": 0, **self.filter_sk_params(self.model.predict, kwargs)}
            )

        def metrics(self, x, y, kwargs):
            settings = self.filter_sk_params(self.model.evaluate, kwargs)
            return self.model.evaluate(x, self.targets(y), return_dict=True, **settings)

        def predict(self, x, **kwargs):
            return self.outputs(x, kwargs).squeeze()

        def score(self, x, y, **kwargs):
            return -self.metrics(x, y, kwargs)["loss"]

    class KerasClassifier(KerasRegressor):
        def fit(self, x, y, sample_weight=None, **kwargs):
            import numpy as np

            y = np.asarray(y)
            if y.ndim == 2 and y.shape[1] > 1:
                self.classes_ = np.arange(y.shape[1])
            else:
                self.classes_ = np.unique(y)
                y = self.classes_.searchsorted(y)
            self.n_classes_ = len(self.classes_)
            if sample_weight is not None:
                kwargs["sample_weight"] = sample_weight
            return super().fit(x, y, **kwargs)

        def predict(self, x, **kwargs):
            scores = self.outputs(x, kwargs)
            return self.classes_[
                scores.argmax(-1) if scores.shape[-1] > 1 else (scores > 0.5).astype("int32")
            ]

        def predict_proba(self, x, **kwargs):
            import numpy as np

            scores = self.outputs(x, kwargs)
            return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores

        def score(self, x, y, **kwargs):
            found = self.metrics(x, self.classes_.searchsorted(y), kwargs)
            return found["acc"] if "acc" in found else found["accuracy"]
