"""Which new keyword replaces an old one. The tests check each row against the record."""

# Of several, the one that the function has.
RENAMED = {
    "init": ("kernel_initializer", "embeddings_initializer", "alpha_initializer"),
    "inner_init": ("recurrent_initializer",),
    "beta_init": ("beta_initializer",),
    "gamma_init": ("gamma_initializer",),
    "W_regularizer": ("kernel_regularizer", "embeddings_regularizer"),
    "U_regularizer": ("recurrent_regularizer",),
    "b_regularizer": ("bias_regularizer",),
    "W_constraint": ("kernel_constraint", "embeddings_constraint"),
    "b_constraint": ("bias_constraint",),
    "bias": ("use_bias",),
    "output_dim": ("units",),
    "nb_filter": ("filters",),
    "filter_length": ("kernel_size",),
    "border_mode": ("padding",),
    "subsample": ("strides",),
    "subsample_length": ("strides",),
    "stride": ("strides",),
    "atrous_rate": ("dilation_rate",),
    "pool_length": ("pool_size",),
    "length": ("size",),
    "p": ("rate",),
    "sigma": ("stddev",),
    "inner_activation": ("recurrent_activation",),
    "dropout_W": ("dropout",),
    "dropout_U": ("recurrent_dropout",),
    "dim_ordering": ("data_format",),
    "l": ("l1", "l2"),
    "m": ("max_value",),
    "nb_classes": ("num_classes",),
    "nb_words": ("num_words",),
    "y": ("x",),
    "generator": ("x",),
    "nb_epoch": ("epochs",),
    "samples_per_epoch": ("steps_per_epoch",),
    "nb_val_samples": ("validation_steps",),
    "val_samples": ("steps",),
    "alpha": ("negative_slope",),
    "epsilon": ("min_delta",),
}
# Those of TensorFlow 0.12 and of contrib, by the function's name today.
RENAMED_IN_TENSORFLOW = {
    "concat": {"concat_dim": "axis"},
    "split": {"split_dim": "axis", "num_split": "num_or_size_splits"},
    "matmul": {"x": "a", "y": "b", "adj_x": "adjoint_a", "adj_y": "adjoint_b"},
    "where": {"t": "x", "e": "y"},
    "summary.scalar": {"tags": "name", "values": "tensor"},
    "summary.histogram": {"tag": "name"},
    "summary.image": {"tag": "name", "max_images": "max_outputs"},
    "nn.sigmoid_cross_entropy_with_logits": {"targets": "labels"},
    "train.list_variables": {"checkpoint_dir": "ckpt_dir_or_file"},
    "train.load_variable": {"checkpoint_dir": "ckpt_dir_or_file"},
    "train.init_from_checkpoint": {"checkpoint_dir": "ckpt_dir_or_file"},
}
RENAMED_VALUES = {"dim_ordering": {"th": "channels_first", "tf": "channels_last", "default": None}}
# These counted examples, and their successors count batches.
COUNT_EXAMPLES = ("samples_per_epoch", "nb_val_samples", "val_samples")
# No layer of today does what these did, so a helper's subclass takes them.
OF_SUBCLASSES = {
    ("Embedding", "dropout"): "OldEmbedding",
    ("BatchNormalization", "mode"): "OldBatchNormalization",
}
# The value that today's Keras always takes.
IMPLIED = (("time_major", False), ("loss_scale", "dynamic"), ("loss_scale", "auto"))
# Leaving these out changes no result.
WITHOUT_EFFECT = {
    *("workers", "use_multiprocessing", "max_queue_size", "max_q_size", "nb_worker", "pickle_safe"),
    *("show_accuracy", "class_mode", "consume_less", "fused", "write_grads", "embeddings_layer_names"),
    *("experimental_run_tf_function", "save_traces", "options", "jit_compile"),
}
# These layers took the keywords of their base class, and used none of them.
IGNORED_BY = {
    r"layers\.(Separable|Depthwise)Conv[12]D": "kernel_initializer kernel_regularizer kernel_constraint",
    r"callbacks\.TensorBoard": "batch_size",
}
# Keras 3 takes these out of **kwargs, so that no signature shows them.
TAKEN_FROM_KWARGS = {
    r"layers\..*": "input_shape input_dim activity_regularizer name dtype trainable",
    r"layers\.(LSTM|GRU)(Cell)?": "implementation",
    r"layers\.Embedding": "input_length weights",
    r"layers\.LeakyReLU": "alpha",
    r"layers\.InputLayer": "batch_input_shape",
    r"models\.Model": "inputs outputs name trainable",
    r"preprocessing\.Tokenizer": "document_count",
    r"utils\.(plot_model|model_to_dot)": "layer_range",
}
