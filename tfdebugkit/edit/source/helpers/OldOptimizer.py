from keras.src.optimizers import optimizer_v1


class OldOptimizer(optimizer_v1.Optimizer):
    """The base of an optimizer that builds its step in get_updates, as Keras did up to 2.3."""

    def __getattr__(self, name):
        if name == "lr":  # Callbacks ask for it, and Keras 2.3 gave it for learning_rate.
            return self.learning_rate
        raise AttributeError(name)

    def _create_all_weights(self, params):
        pass

    def set_weights(self, weights):
        if self.weights:
            super().set_weights(weights)
            return
        # load_model gives its open file's state before get_updates has made the variables for it.
        state = [each[()] for each in weights]

        def get_updates(loss, params):
            del self.get_updates
            updates = self.get_updates(loss, params)
            optimizer_v1.Optimizer.set_weights(self, state)
            return updates

        self.get_updates = get_updates
