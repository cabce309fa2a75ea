"""Which new name replaces an old one. The tests check each row against the record."""

# An old module of Keras, as a pattern, and where its contents are. The first home is the module's own.
KERAS_HOMES = {
    r"(legacy\.)?layers(\..*)?": ("layers",),
    r"engine\.(training|sequential|network|functional|saving)": ("models", "layers"),
    r"engine(\..*)?": ("layers", "models", "utils"),
    r"(models|saving)\..*": ("models", "saving", "utils"),
    r"models": ("models", "layers"),
    r"(optimizers\..*)?.*(learning_rate_schedule|schedules)": ("optimizers.schedules",),
    r"optimizers?(_v[12])?(\..*)?": ("optimizers",),
    r"utils(\.(?!tf_utils|conv_utils|control_flow_util).*)?": ("utils",),
    r"preprocessing\.image(_dataset)?": ("preprocessing.image", "utils"),
    r"preprocessing(\..*)?": ("preprocessing", "utils"),
    r"backend(\..*)?": ("backend",),
    r"objectives|losses(\..*)?": ("losses",),
    r"metrics(\..*)?": ("metrics", "losses"),
    r"initializations|initializers(\..*)?": ("initializers",),
    r"datasets\.data_utils": ("utils",),
    r"applications\.mobilenet": ("applications.mobilenet", "layers", "activations"),
    r"callbacks(\..*)?": ("callbacks",),
    r"mixed_precision\.experimental": ("mixed_precision",),
    r"experimental": ("optimizers.schedules",),
}
# The record lacks these modules: they were in releases between its own, or need pydot to be imported.
UNRECORDED_KERAS_MODULES = ("datasets.data_utils", "utils.visualize_util", "utils.training_utils")
KERAS_RENAMED = {
    "layers": {
        "AtrousConvolution1D": "Conv1D",
        "AtrousConvolution2D": "Conv2D",
        "AtrousConv1D": "Conv1D",
        "AtrousConv2D": "Conv2D",
        "Deconvolution2D": "Conv2DTranspose",
        "Deconv2D": "Conv2DTranspose",
        "Deconvolution3D": "Conv3DTranspose",
        "Deconv3D": "Conv3DTranspose",
        "TimeDistributedDense": "Dense",
        "_Merge": "Add",
        "CuDNNGRU": "GRU",
        "CuDNNLSTM": "LSTM",
    },
    "models": {"Network": "Model", "Container": "Model"},
    "optimizers": {
        **{name.lower(): name for name in "SGD RMSprop Adam Adagrad Adadelta Adamax Nadam".split()},
        "RMSProp": "RMSprop",
    },
    "constraints": {"maxnorm": "max_norm", "nonneg": "non_neg", "unitnorm": "unit_norm"},
    "regularizers": {"l1l2": "l1_l2", "activity_l1": "l1", "activity_l2": "l2", "activity_l1l2": "l1_l2"},
    "initializers": {"zero": "zeros", "one": "ones", "normal": "random_normal", "uniform": "random_uniform"},
    "losses": {
        "kullback_leibler_divergence": "kl_divergence",
        "logcosh": "log_cosh",
        "huber_loss": "huber",
        "mae": "mean_absolute_error",
        "mse": "mean_squared_error",
    },
    "utils": {"plot": "plot_model"},
    "backend": {
        "tf": "/tensorflow",
        "logsumexp": "/tensorflow.reduce_logsumexp",
        **{name: f"/tensorflow.{name}" for name in ("identity", "size", "slice", "control_dependencies")},
    },
    "mixed_precision": {"set_policy": "set_global_policy"},
}

# A prefix of TensorFlow 1, and the prefixes under which its contents are. "v1" is tensorflow.compat.v1.
TENSORFLOW_MOVES = {
    "contrib.slim": ("tf_slim",),
    "contrib.slim.python.slim": ("tf_slim",),
    "contrib.layers": ("tf_slim",),
    "contrib.layers.python.layers": ("tf_slim.layers",),
    "contrib.framework": ("tf_slim", "v1", "v1.train"),
    "contrib.framework.python.ops": ("tf_slim.ops", "tf_slim"),
    "contrib.losses": ("tf_slim.losses",),
    "contrib.training.create_train_op": ("tf_slim.training.create_train_op",),
    "contrib.metrics": ("tf_slim.metrics",),
    "contrib.metrics.confusion_matrix": ("v1.confusion_matrix",),
    "contrib.rnn": ("v1.nn.rnn_cell", "v1.nn"),
    "contrib.data": ("v1.data.experimental", "v1.data"),
    "contrib.lookup": ("v1.lookup",),
    "contrib.lookup.HashTable": ("v1.lookup.StaticHashTable",),
    "contrib.lite": ("v1.lite",),
    "contrib.distributions": ("v1.distributions",),
    "contrib.signal": ("v1.signal",),
    "contrib.deprecated": ("v1",),
    "contrib.eager": ("v1",),
    "contrib.util": ("v1",),
    "contrib.rnn.python.ops.core_rnn": ("v1.nn",),
    "contrib.rnn.python.ops.core_rnn_cell": ("v1.nn.rnn_cell",),
    "contrib.rnn.core_rnn_cell": ("v1.nn.rnn_cell",),
    "contrib.framework.nest": ("v1.nest",),
    "contrib.cluster_resolver": ("v1.distribute.cluster_resolver",),
    "models.rnn.rnn_cell": ("v1.nn.rnn_cell",),
    "models.rnn.rnn.rnn": ("v1.nn.static_rnn",),
    "python.ops.rnn_cell": ("v1.nn.rnn_cell",),
    "nn.rnn": ("v1.nn.static_rnn",),
    "nn.bidirectional_rnn": ("v1.nn.static_bidirectional_rnn",),
    "mul": ("v1.multiply",),
    "sub": ("v1.subtract",),
    "neg": ("v1.negative",),
    "inv": ("v1.reciprocal",),
    "pack": ("v1.stack",),
    "unpack": ("v1.unstack",),
    "select": ("v1.where",),
    "batch_matmul": ("v1.matmul",),
    "complex_abs": ("v1.abs",),
    "list_diff": ("v1.setdiff1d",),
    "image.per_image_whitening": ("v1.image.per_image_standardization",),
    "scalar_summary": ("v1.summary.scalar",),
    "histogram_summary": ("v1.summary.histogram",),
    "image_summary": ("v1.summary.image",),
    "merge_summary": ("v1.summary.merge",),
    "merge_all_summaries": ("v1.summary.merge_all",),
    "train.SummaryWriter": ("v1.summary.FileWriter",),
}

# Plain arithmetic on shapes, which TensorFlow has kept beside Keras 3.
CONV_UTILS = "tensorflow.python.keras.utils.conv_utils"
# Private names and those of other libraries, with the first TensorFlow whose usual installation lacks each.
OTHER_MOVES = {
    **{f"numpy.{name}": (name, (2, 12)) for name in "float int object str complex".split()},
    "tensorflow.python.pywrap_tensorflow.NewCheckpointReader": (
        "tensorflow.compat.v1.train.NewCheckpointReader",
        (2, 2),
    ),
    "tensorflow.python.framework.graph_util.convert_variables_to_constants": (
        "tensorflow.compat.v1.graph_util.convert_variables_to_constants",
        (2, 12),
    ),
    **{
        f"tensorflow.python.{module}.{name}": (f"tensorflow.compat.v1.{name}", (2, 13))
        for module, names in {
            "ops.control_flow_ops": "cond while_loop case Assert",
            "ops.array_ops": "stack unstack",
            "framework.ops": "Tensor IndexedSlices",
            "ops.functional_ops": "map_fn",
        }.items()
        for name in names.split()
    },
    "tensorflow.contrib.tensorboard.plugins.projector": ("tensorboard.plugins.projector", (2, 0)),
    **{
        f"tensorflow.contrib.lookup.{name}": (f"tensorflow.python.ops.lookup_ops.{name}", (2, 0))
        for name in ("index_table_from_file", "index_table_from_tensor", "index_to_string_table_from_file")
    },
    "tensorflow.python.ops.rnn.rnn": ("tensorflow.compat.v1.nn.static_rnn", (1, 0)),
    "tensorflow.python.util.nest.is_sequence": ("tensorflow.nest.is_nested", (2, 13)),
    **dict.fromkeys(
        (
            f"{package}.imagenet_utils._obtain_input_shape"
            for package in ("keras.applications", "keras.applications.imagenet_utils", "keras_applications")
        ),
        ("keras.src.applications.imagenet_utils.obtain_input_shape", (2, 13)),
    ),
    "keras.utils.conv_utils": (CONV_UTILS, (2, 13)),
    "keras.utils.np_utils.conv_output_length": (f"{CONV_UTILS}.conv_output_length", (2, 4)),
    "keras.backend.normalize_data_format": (f"{CONV_UTILS}.normalize_data_format", (2, 4)),
    # That of tf.keras makes a variable, which a loss or a regularizer may no longer do.
    "keras.backend.eye": ("tensorflow.eye", (2, 4)),
    "keras.initializers._compute_fans": ("tensorflow.python.ops.init_ops._compute_fans", (2, 4)),
    "numpy.unicode": ("str", (2, 12)),
    "numpy.float_": ("numpy.float64", (2, 18)),
    "numpy.complex_": ("numpy.complex128", (2, 18)),
    "numpy.string_": ("numpy.bytes_", (2, 18)),
    "numpy.unicode_": ("numpy.str_", (2, 18)),
    **{f"numpy.{name}": ("numpy.inf", (2, 18)) for name in "Inf Infinity infty PINF".split()},
    **{f"numpy.{name}": ("numpy.nan", (2, 18)) for name in ("NaN", "NAN")},
    "numpy.product": ("numpy.prod", (2, 18)),
    "numpy.cumproduct": ("numpy.cumprod", (2, 18)),
    "numpy.round_": ("numpy.round", (2, 18)),
    "numpy.alltrue": ("numpy.all", (2, 18)),
    "numpy.sometrue": ("numpy.any", (2, 18)),
    "numpy.mat": ("numpy.asmatrix", (2, 18)),
    "numpy.trapz": ("numpy.trapezoid", (2, 20)),
    "numpy.math": ("math", (2, 18)),
    "PIL.Image.ANTIALIAS": ("PIL.Image.LANCZOS", (2, 13)),
    "sklearn.datasets.samples_generator": ("sklearn.datasets", (2, 4)),
    "pandas.io.json.json_normalize": ("pandas.json_normalize", (2, 12)),
    "numpy.lib.pad": ("numpy.pad", (2, 18)),
    "sklearn.externals.joblib": ("joblib", (2, 2)),
    "sklearn.externals.six": ("six", (2, 2)),
    **{
        f"sklearn.{module}.{name}": (f"sklearn.model_selection.{name}", (2, 0))
        for module, names in {
            "cross_validation": "train_test_split cross_val_score cross_val_predict",
            "grid_search": "GridSearchCV RandomizedSearchCV ParameterGrid",
        }.items()
        for name in names.split()
    },
    "scipy.misc.comb": ("scipy.special.comb", (2, 0)),
    "scipy.misc.logsumexp": ("scipy.special.logsumexp", (2, 0)),
    "pandas.tools.plotting": ("pandas.plotting", (2, 0)),
}

# The record does not list private names, so it cannot tell that these went.
GONE_PRIVATE_NAMES = ("tensorflow.python.ops.rnn_cell_impl._linear",)
# Assignments that mended a fault of an old release, and what each did.
OLD_MENDS = {
    r"tensorflow\.python\.control_flow_ops": "mended Keras 1 for TensorFlow 0.11",
    r"tensorflow(\.compat\.v1)?\.contrib\._warning": "silenced a warning of contrib",
    r".*keras\.utils\.vis_utils\.pydot": "told Keras which pydot to use",
    r"keras\.backend\.tensorflow_backend\._SYMBOLIC_SCOPE\.value": "mended Keras 2.3 for threads",
}

# What has no faithful port, as a pattern, and what replaced it. One match is one finding.
NO_PORT = {
    r"tensorflow(\.compat\.v1)?\.estimator": "Estimators left TensorFlow in 2.16; Keras models replaced them",
    r"tensorflow\.contrib\.learn": "it became tf.estimator, which left in 2.16; Keras models replaced it",
    r"tensorflow\.contrib\.(legacy_)?seq2seq": "it moved to TensorFlow Addons, which has ended; KerasHub's "
    "samplers replaced its decoders",
    r"tensorflow(\.compat\.v1)?\.(nn|models\.rnn)\.seq2seq": "it moved to Addons, which has ended",
    r"tensorflow\.contrib\.(crf|image|opt)": "it moved to TensorFlow Addons, which has ended",
    r"tensorflow\.contrib\.(distributions|bayesflow)": "TensorFlow Probability replaced it",
    r"tensorflow\.contrib\.(rnn|layers|framework|metrics)\.\w+": "it left with tf.contrib",
    r"tensorflow\.contrib\.\w+": "tf.contrib was removed in TensorFlow 2, and this part has no successor",
    r"tensorflow_addons": "TensorFlow Addons has ended, and does not import beside Keras 3",
    r"theano": "Keras has had no Theano backend since 2.4; write it with keras.ops",
    r"(tensorflow\.)?keras\.wrappers\.scikit_learn": "SciKeras replaced it, with other arguments",
    r"(tensorflow\.)?keras\.models\.model_from_yaml": "it was unsafe; model_from_json replaced it",
    r"keras\.(legacy\.)?(layers|engine|models)(\.\w+)?\.(Merge|Graph)": "the functional API replaced it",
    r"scipy\.(misc\.(imread|imsave|imresize|toimage|imrotate|imshow|fromimage)|ndimage\.imread)": "SciPy 1.3 "
    "removed it; Pillow and imageio replaced it, and do not rescale values as it did",
    r"sklearn\.preprocessing\.Imputer": "sklearn.impute.SimpleImputer replaced it",
    r"sklearn\.(cross_validation|grid_search)": "sklearn.model_selection replaced it, and its splitters take "
    "other arguments",
}
