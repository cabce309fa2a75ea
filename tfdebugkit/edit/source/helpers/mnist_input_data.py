class mnist_input_data:
    """The loader of TensorFlow's MNIST tutorial. Without its four files, it takes Keras's copy of MNIST."""

    class DataSet:
        def __init__(self, images, labels):
            self.images, self.labels, self.num_examples = images, labels, len(images)
            self.epochs_completed = self.position = 0

        def shuffle(self):
            import numpy as np

            order = np.random.permutation(self.num_examples)
            self.images, self.labels = self.images[order], self.labels[order]

        def next_batch(self, batch_size, fake_data=False, shuffle=True):
            import numpy as np

            if shuffle and self.epochs_completed == self.position == 0:
                self.shuffle()
            start, self.position = self.position, self.position + batch_size
            images, labels = self.images[start : self.position], self.labels[start : self.position]
            if self.position > self.num_examples:
                self.epochs_completed += 1
                self.position -= self.num_examples
                if shuffle:
                    self.shuffle()
                images = np.concatenate([images, self.images[: self.position]])
                labels = np.concatenate([labels, self.labels[: self.position]])
            return images, labels

    @classmethod
    def read_data_sets(cls, train_dir, fake_data=False, one_hot=False, dtype="float32", reshape=True, **more):
        import gzip
        import os
        import types

        import numpy as np
        import tensorflow as tf

        def read(name, header):
            with gzip.open(os.path.join(train_dir, f"{name}-ubyte.gz")) as file:
                return np.frombuffer(file.read(), np.uint8, offset=header)

        if fake_data:
            raise NotImplementedError("this loader has no fake data")
        if os.path.exists(os.path.join(train_dir, "train-images-idx3-ubyte.gz")):
            parts = [(read(f"{x}-images-idx3", 16), read(f"{x}-labels-idx1", 8)) for x in ("train", "t10k")]
        else:
            parts = tf.keras.datasets.mnist.load_data()

        def data_set(part, rows):
            images = part[0].reshape((-1, 784) if reshape else (-1, 28, 28, 1))[rows]
            if tf.as_dtype(dtype) == tf.float32:
                images = images.astype(np.float32) * np.float32(1.0 / 255)
            return cls.DataSet(images, np.eye(10)[part[1][rows]] if one_hot else part[1][rows])

        held_out = more.get("validation_size", 5000)
        return types.SimpleNamespace(
            train=data_set(parts[0], slice(held_out, None)),
            validation=data_set(parts[0], slice(held_out)),
            test=data_set(parts[1], slice(None)),
        )
