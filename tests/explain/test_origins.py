import pytest

from tfdebugkit.rules.op._origins import core_since, former_home, is_core_op, origin


@pytest.mark.parametrize(
    ("op", "source", "advice"),
    [
        ("GatherTree", "tf.contrib.seq2seq", "1.15"),
        ("TreePredictions", "tf.contrib.tensor_forest", "1.2"),
        ("Addons>GatherTree", "TensorFlow Addons", "0.23"),
        ("Addons>Mish", "TensorFlow Addons", "0.10"),
        ("SlideDataset", "TensorFlow 1.8 and earlier", "1.8"),
        ("SentencepieceOp", "tensorflow-text", "import tensorflow_text"),
        ("SentencepieceEncodeSparse", "tf-sentencepiece", "import tf_sentencepiece"),
        ("SimpleMLCreateModelResource", "TensorFlow Decision Forests", "import tensorflow_decision_forests"),
        ("HorovodAllreduce", "Horovod", "inference graph"),
        ("TRTEngineOp", "TF-TRT, the TensorRT converter", "GPU"),
    ],
)
def test_an_op_that_is_gone_has_its_source(op, source, advice):
    assert origin(op).source == source
    assert advice in origin(op).advice
    assert not is_core_op(op)


def test_core_and_unknown_ops_have_no_origin():
    assert origin("GatherV2") is origin("ZeroOut") is None
    assert is_core_op("GatherV2") and not is_core_op("ZeroOut")
    assert core_since("GatherV2") == "1.5"
    assert former_home("BlockLSTM") == "tf.contrib.rnn"
