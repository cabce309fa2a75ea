"""Every mystery is really broken, its solution really repairs it, and a tempting wrong answer is refused."""

import shutil
from pathlib import Path

import h5py
import keras
import numpy as np
import pytest
import tensorflow as tf

import tfdebugkit
from tests.support import first_as_sample
from tfdebugkit.lessons.samples import dates, inherited, stripes, tank, tutorial
from tfdebugkit.lessons.samples.curve import Curve
from tfdebugkit.lessons.samples.environment import Environment
from tfdebugkit.lessons.samples.mysteries import (
    broken_environment,
    buried_model,
    damaged_checkpoint,
    drifted_graph,
    missing_kernel,
    old_script,
    silent_keras,
    tangled_beams,
)

# What a lesson has imported by the time of its challenge.
NAMES = {
    "tf": tf,
    "v1": tf.compat.v1,
    "tfdebugkit": tfdebugkit,
    "dates": dates,
    "stripes": stripes,
    "Path": Path,
    "keras": keras,
    "h5py": h5py,
    "np": np,
    "old_hard_sigmoid": lambda x: tf.clip_by_value(0.2 * x + 0.5, 0, 1),
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def repair_in(code):
    names = dict(NAMES)
    exec(code, names)
    return names["repair"]


def refusal(mystery, repair):
    verdict = mystery.attempt(repair)
    assert verdict.title == "Not yet", verdict
    return repr(verdict)


def assert_solvable(mystery, *other_answers):
    assert mystery.attempt(lambda _: None).title == "Not answered yet"
    for repair in repair_in(mystery.solution().code), *other_answers:
        verdict = mystery.attempt(repair)
        assert verdict.title == "Solved", verdict


def cases(module, *expectations, is_slow=False):
    assert len(expectations) == len(module.CASES)
    rows = list(enumerate(expectations))
    return pytest.mark.parametrize(("seed", "expected"), first_as_sample(*rows) if is_slow else rows)


def restored_by_hand(seed, saves):
    if seed == 0:
        for file in Path("mystery").glob(Path(saves[-1]).name + ".*"):
            file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n"))
    if seed == 2:
        [file] = Path("mystery").glob("* (1)*")
        file.rename(str(file).replace(" (1)", ""))
    return saves[-1 - damaged_checkpoint.CASES[seed].lost]


@cases(
    damaged_checkpoint,
    {"converted-line-ends"},
    {"truncated-file"},
    {"renamed-file"},
    {"lfs-pointer", "corrupt-file"},
)
def test_damaged_checkpoint(seed, expected):
    mystery = damaged_checkpoint.build(seed)
    saves = tf.train.get_checkpoint_state("mystery").all_model_checkpoint_paths
    assert "TensorFlow raised" in refusal(mystery, lambda _: saves[-1])
    if damaged_checkpoint.CASES[seed].lost < 2:
        assert "not the newest" in refusal(mystery, lambda _: saves[0])
    assert expected <= {finding.rule for finding in tfdebugkit.check("mystery").findings}
    lessons_own = Curve()
    lessons_own.train_step()
    assert "not the newest" in refusal(mystery, lambda _: tf.train.Checkpoint(model=lessons_own).save("own"))
    assert_solvable(mystery, lambda folder: Path(restored_by_hand(seed, saves)))


@cases(drifted_graph, "not the pretrained ones", "shape (64, 4)", "lacks head/W, head/b", "have not moved")
def test_drifted_graph(seed, expected):
    mystery = drifted_graph.build(seed)
    # As the lesson leaves them: its own CNN, and a whole tuned model under the name "tuned".
    stripes.pretrain("pretrained")
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        repair_in(mystery.answer)(session)[2].save(session, "tuned/model.ckpt")
    assert expected in refusal(mystery, repair_in(mystery.code))
    assert "not the pretrained" in refusal(
        mystery, repair_in(mystery.answer.replace("mystery/", "pretrained/"))
    )
    assert_solvable(mystery, repair_in(mystery.answer.replace("tuned_output", "new").replace("new:0", "new")))


@cases(
    missing_kernel, "MatMul[T=DT_UINT8", "RealDiv[T=DT_INT32", "Cholesky[T=DT_HALF", "Reciprocal[T=DT_INT64"
)
def test_missing_kernel(seed, expected):
    mystery = missing_kernel.build(seed)
    with tf.device("CPU"):
        assert expected in refusal(mystery, repair_in(mystery.code))
    if "HALF" not in expected:
        right = repair_in(mystery.answer)
        assert "it gives" in refusal(mystery, lambda x: tf.cast(right(x), x.dtype))

    def with_a_print(x):
        y = repair_in(mystery.answer)(x)
        print(y.numpy(), float(tf.reduce_max(y)), np.asarray(x))
        return y

    assert_solvable(mystery, with_a_print, tf.function(repair_in(mystery.answer), autograph=False))


@cases(tangled_beams, "dates differ", "Addons>GatherTree", "Op type not registered")
def test_tangled_beams(seed, expected):
    mystery = tangled_beams.build(seed)
    assert expected in refusal(mystery, lambda path: path)
    lessons_own = tfdebugkit.fix(dates.copy_to("dates"), "own", quick=True).model
    assert "another model" in refusal(mystery, lambda _: lessons_own)

    def from_the_original(path):
        graph = dates.read(path)
        [right] = [node for node in dates.read("dates/frozen.pb").node if node.name == tangled_beams.NODE]
        next(node for node in graph.node if node.name == right.name).CopyFrom(right)
        Path(path).write_bytes(graph.SerializeToString())
        return tfdebugkit.fix(path, "own", quick=True).model  # That folder is there already.

    assert_solvable(mystery, from_the_original)


def lstm_in_code(path):
    memory = keras.layers.LSTM(8, return_sequences=True, recurrent_activation=NAMES["old_hard_sigmoid"])
    model = keras.Sequential([keras.Input((None, 1)), memory, keras.layers.Dense(1)])
    model.load_weights(path)
    return model


def conv_in_code(path, step=1):
    model = keras.Sequential([keras.Input((None, 1)), keras.layers.Conv1D(1, 12)])
    with h5py.File(path) as file:
        model.set_weights(
            [file[f"model_weights/conv1d_1/conv1d_1/{name}"][()][::step] for name in ("kernel", "bias")]
        )
    return model


@cases(
    silent_keras,
    repair_in(silent_keras.GRU.format(", reset_after=False")),
    repair_in(f"def repair(path):\n{silent_keras.FIX_AND_LOAD}"),
    conv_in_code,
)
def test_silent_keras(seed, expected):
    mystery = silent_keras.build(seed)
    assert "It loads, and is off by" in refusal(mystery, expected)
    assert refusal(mystery, lambda _: lstm_in_code(tank.DATA / "tank.h5"))
    gru = silent_keras.GRU.format(", reset_after=False, recurrent_activation=lambda x: old_hard_sigmoid(x)")
    assert_solvable(mystery, [repair_in(gru), lstm_in_code, lambda path: conv_in_code(path, step=-1)][seed])


@cases(buried_model, "shape (8, 4), not (8, 16)", "the numbers are not", "the numbers are not")
def test_buried_model(seed, expected):
    mystery = buried_model.build(seed)
    [graph] = Path("mystery").glob("*.meta")
    obvious = tfdebugkit.fix(graph, "obvious", to=buried_model.FORM, quick=True)
    assert expected in refusal(mystery, lambda _: obvious.model)
    assert "The weights are right" not in refusal(mystery, lambda _: inherited.DATA / "lifted.keras")
    quick = mystery.answer.replace(", to=", ", quick=True, to=")
    other_tensor = "dense/BiasAdd:0" if seed == 0 else "dense_1/MatMul:0"
    wrong = quick.replace(', outputs="dense/Relu:0"', "").replace(
        'to="keras"', f'to="saved-model", outputs="{other_tensor}"'
    )
    assert f"the tensor is not: it gives {other_tensor}" in refusal(mystery, repair_in(wrong))
    assert_solvable(mystery, repair_in(quick.replace('"keras"', '"saved-model"')))


def patched(folder, *changes):
    text = Path(folder, "train.py").read_text().replace("nb_epoch", "epochs")
    for old, new in changes:
        text = text.replace(old, new)
    Path("patched.py").write_text(f"import tensorflow as tf\n{text}")
    return "patched.py"


@cases(
    old_script,
    ("Adagrad()", "Adagrad(0.01, initial_accumulator_value=0.0, epsilon=1e-14)"),
    ("LSTM(4,", "LSTM(4, recurrent_activation=lambda x: tf.clip_by_value(0.2 * x + 0.5, 0, 1),"),
    ("SGD(", "SGD(0.004, "),
    is_slow=True,
)
def test_old_script(seed, expected):
    mystery = old_script.build(seed)
    assert ("nb_epoch" if seed == 0 else "on new data") in refusal(mystery, lambda at: f"{at}/train.py")
    assert "on new data" in refusal(mystery, patched)
    lessons_own = tfdebugkit.fix(tutorial.DATA / "tutorial", "own").project
    assert "prints 8 losses" in refusal(mystery, lambda _: f"{lessons_own}/train.py")
    Path("parrot.py").write_text(f"print({mystery.code!r})")
    assert "on new data" in refusal(mystery, lambda _: "parrot.py")
    assert_solvable(mystery, lambda folder: patched(folder, expected))


def after_pip(*arguments):
    return lambda environment: environment.pip(*arguments)


@pytest.mark.parametrize(
    ("seed", "error", "wrong", "right"),
    first_as_sample(
        (
            0,
            "google.protobuf",
            after_pip("install", "raingauge"),
            lambda at: shutil.rmtree(at.site / "google") or at,
        ),
        (1, "random", after_pip("check"), lambda at: (at.folder / "random.py").unlink() or at),
        (2, "absl", after_pip("install", "absl-py"), after_pip("uninstall", "-y", "absl-py")),
    ),
)
def test_broken_environment(seed, error, wrong, right, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_TARGET", str(tmp_path / "learners own"))
    mystery, environment = broken_environment.build(seed)
    assert error in environment.run("report.py").code
    assert error in refusal(mystery, wrong)
    assert_solvable(mystery, right)
    assert not (tmp_path / "learners own").exists()


def test_the_scratch_environment_cannot_uninstall_what_it_borrows(tmp_path):
    lent = tmp_path / "site-packages"
    lender = Environment(tmp_path / "lender")
    lender.add_wheel("lent", "1.0", {"lent.py": b""})
    lender.pip("install", "--target", str(lent), "lent")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(lent)
        environment = Environment(tmp_path / "scratch 环境")
    assert "outside environment" in environment.pip("uninstall", "-y", "lent").code
    assert environment.run("-c", "import lent; print('there')").code == "there"


def test_each_attempt_gets_the_mystery_as_it_was_built():
    mystery = damaged_checkpoint.build(2)
    saves = tf.train.get_checkpoint_state("mystery").all_model_checkpoint_paths
    prefix = restored_by_hand(2, saves)
    assert "inside repair()" in mystery.attempt(lambda _: prefix).inner.text
    assert_solvable(mystery, lambda _: restored_by_hand(2, saves))
    assert not list(Path("mystery").glob("* (1)*")), "the learner's own work is kept"


def test_the_recordings_of_lessons_6_and_7_belong_to_the_shipped_models():
    assert np.abs(tank.RECORDED - tank.FLOWS.cumsum(1) / 10).max() < 0.05
    lifted = keras.models.load_model(inherited.recorded_lift("lifted").model)
    assert np.allclose(lifted(inherited.IMAGES), inherited.LOGITS, atol=1e-4)


def test_an_attempt_leaves_the_mystery_as_it_was():
    mystery = damaged_checkpoint.build(0)
    before = {file: file.read_bytes() for file in Path("mystery").iterdir()}
    assert "gave a list" in refusal(
        mystery, lambda folder: [file.unlink() for file in Path(folder).iterdir()]
    )
    assert {file: file.read_bytes() for file in Path("mystery").iterdir()} == before
    assert_solvable(mystery)
    assert_solvable(mystery)


def test_a_repair_made_in_an_earlier_cell_counts_and_is_not_in_the_way():
    mystery = damaged_checkpoint.build(0)
    prefix = tfdebugkit.fix("mystery", "repaired", quick=True).model
    assert mystery.attempt(lambda _: prefix).title == "Solved"
    again = mystery.attempt(lambda folder: tfdebugkit.fix(folder, "repaired", quick=True).model)
    assert again.title == "Solved"


def forgets_to_return(folder):
    tfdebugkit.check(folder)


@pytest.mark.parametrize(
    ("module", "repair", "words"),
    [
        (damaged_checkpoint, forgets_to_return, "Does it end with `return`?"),
        (damaged_checkpoint, lambda folder: folder, 'there is no file "mystery.index"'),
        (damaged_checkpoint, lambda folder: tfdebugkit.fix(folder, "new", quick=True), "its .model"),
        (damaged_checkpoint, lambda folder: folder.nothing, "repair() raised AttributeError"),
        (damaged_checkpoint, "mystery/model.ckpt-30", "the function itself"),
        (drifted_graph, lambda session: ("name", tf.no_op()), "gave str, Operation. It should give"),
        (tangled_beams, dates.read, "gave a GraphDef, and should give the path"),
        (tangled_beams, lambda path: "mystery", "is not a file"),
        (missing_kernel, lambda x: np.int32(x) @ np.int32(x).T, "do it in TensorFlow"),
        (missing_kernel, lambda x: tf.cast(x, tf.int32) @ np.int32(x).T, "come from NumPy"),
        (missing_kernel, lambda x: tf.constant(np.int32(x) @ np.int32(x).T), "come from NumPy"),
        (
            missing_kernel,
            lambda x: tf.numpy_function(lambda a: np.int32(a) @ a.T, [x], tf.int32),
            "from NumPy",
        ),
    ],
)
def test_a_near_miss_is_told_what_is_missing(module, repair, words):
    assert words in refusal(module.build(0), repair)


def test_each_hint_holds_the_next_and_nothing_is_given_away():
    mystery = missing_kernel.build(0)
    for _ in range(2):
        assert (mystery.hint().text, mystery.hint().inner.text) == tuple(mystery.hints)
    for folded in mystery.hint(), mystery.solution():
        assert repr(folded) == folded.title
        assert "<details>" in folded._repr_html_()


@pytest.mark.parametrize("seed", [-1, "3", 1.5])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(tfdebugkit.UsageError, match="seed must be a whole number"):
        missing_kernel.build(seed)
