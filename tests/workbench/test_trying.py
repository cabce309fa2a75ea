"""A model is tried on the user's own file, and gives what stock TensorFlow gives."""

import base64
import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support import freeze, stock_run
from tests.workbench.reading import buttons, desk_at, field, pictures, shown, text_of
from tfdebugkit import UsageError
from tfdebugkit.engine.run.files import Untold, feed_for
from tfdebugkit.engine.run.preparation import Preparation, Told, preparation_in_code
from tfdebugkit.formats.locate import locate_one
from tfdebugkit.render.plots.canvas import png
from tfdebugkit.render.plots.outputs import draw_outputs
from tfdebugkit.rows import TensorRow

pytestmark = pytest.mark.usefixtures("here")
LEVEL = np.tile(np.uint8([[0], [255]]), (4, 8))


def encoded(pixels, form="png", **options):
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, form, **options)
    return data.getvalue()


def npy(array):
    data = io.BytesIO()
    np.save(data, array)
    return data.getvalue()


def fed(shape, data, dtype="float32", scaling="0..1", name="file", size=None):
    told = Preparation(size and Told(size, ""), scaling and Told(scaling, ""))
    return feed_for(TensorRow("x", dtype, shape), name, data, told).array


def tell(tabs, size="", scaling=""):
    panel = tabs.panels["Try it"]
    panel.size.value, panel.scaling.value = size, scaling


def photo(path="photo.png"):
    Path(path).write_bytes(encoded(np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)))
    return path


def run(tabs, path):
    field(tabs, "the path of a file").value = path
    buttons(tabs)["Run the model"].click()
    return text_of(tabs.tabs)


@pytest.mark.newest
def test_a_checkpoint_and_its_export_give_what_tensorflow_gives():
    Path("条纹 1.png").write_bytes(encoded(LEVEL))
    Path("labels.txt").write_bytes("\ufeffupright\r\nlevel\r\n".encode())
    [wanted] = stock_run(
        "stripes/model.ckpt-200", {"images:0": LEVEL[None, ..., None] / 255}, ["dense/add:0"]
    )
    tabs = desk_at("stripes/model.ckpt-200", "Try it")
    tell(tabs, "8x8", "0..1")
    field(tabs, "Class names").value = "labels.txt"
    assert "条纹 1.png at 8×8, in grey, scaled as 0..1" in run(tabs, "条纹 1.png")
    panel = tabs.panels["Try it"]
    assert np.allclose(panel.answer.outputs["dense/add:0"], wanted) and len(pictures(tabs)) == 1
    assert panel.answer.labels == ["upright", "level"]
    tabs.turn_to("Repair")
    tabs.repair.settings["to"].value = "keras"
    field(tabs, "Inputs").value = "images=?,8,8,1"
    buttons(tabs)["Repair"].click()
    buttons(tabs)["Try the copy on a file"].click()
    tell(tabs, scaling="0..1")
    assert "Load this copy with" in run(tabs, "条纹 1.png")
    buttons(tabs)["Save the outputs"].click()
    assert tabs.selection.path.endswith("model.keras")
    assert np.allclose(*np.load("model-outputs.npz").values(), wanted, atol=1e-5)
    tabs.turn_to("Graph")
    assert len(pictures(tabs)) == 1


def test_a_model_that_reads_files_runs_only_when_it_is_trusted():
    Path("private.txt").write_text("private words")
    np.save("x.npy", np.array(["private.txt"]))
    freeze("g.pb", lambda tf: tf.read_file(tf.placeholder(tf.string, [1], "x")[0], "y"))
    tabs = desk_at("g.pb", "Try it")
    assert "y (ReadFile), which may touch files or the network; “Trust this model”" in run(tabs, "x.npy")
    tabs.panels["Try it"].settings["trust"].value = True
    assert "private words" in run(tabs, "x.npy")


def test_too_few_rows_for_a_fixed_batch_get_their_own_answers():
    np.save("x.npy", [[1], [2]])
    tabs = desk_at(freeze("g.pb", lambda tf: tf.placeholder(tf.float32, [5, 1], "x") * 3), "Try it")
    assert "repeated to fill a batch of 5" in run(tabs, "x.npy")
    assert [each.tolist() for each in tabs.panels["Try it"].answer.outputs.values()] == [[[3], [6]]]


def test_the_tables_of_a_frozen_graph_are_filled_first():
    def build(tf):
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], [41, 42]), 0)
        table.lookup(tf.placeholder(tf.string, [None], "words"))

    Path("word.txt").write_text("b\n")
    assert "[42]" in run(desk_at(freeze("g.pb", build), "Try it"), "word.txt")


def test_the_prediction_can_be_chosen_where_there_are_several():
    def build(tf):
        for n in range(12):
            tf.add(tf.placeholder(tf.float32, [None], f"x{n}"), float(n), f"y{n}")

    np.save("x.npy", [1.0])
    tabs = desk_at(freeze("g.pb", build), "Try it")
    assert "name the outputs with “Outputs”" in text_of(tabs)
    chooser = tabs.panels["Try it"].prediction
    assert chooser in shown(tabs)
    chooser.value = "y7:0"
    assert "[8.]" in run(tabs, "x.npy")


@pytest.mark.parametrize(
    ("shape", "wanted"),
    [
        ((None, 4, 6, 3), (1, 4, 6, 3)),
        ((None, 3, 4, 6), (1, 3, 4, 6)),
        ((5, 4, 6, 1), (5, 4, 6, 1)),
        ((None, 28, 28), (1, 28, 28)),
        ((None, 784), (1, 784)),
        ((4, 6, 3), (4, 6, 3)),
        ((None, None, None, 3), (1, 8, 8, 3)),
        (None, (1, 8, 8, 3)),
    ],
)
def test_an_image_takes_the_layout_of_the_input(shape, wanted):
    size = (28, 28) if shape in ((None, 28, 28), (None, 784)) else (6, 4) if shape == (4, 6, 3) else (8, 8)
    assert fed(shape, encoded(LEVEL), size=size).shape == wanted


def test_pixels_keep_their_meaning():
    red, shape = encoded(np.uint8([[[255, 0, 0]]])), (1, 1, 1, 3)
    assert fed(shape, red, scaling="-1..1").ravel().tolist() == [1, -1, -1]
    assert fed(shape, red, scaling="caffe").ravel() == pytest.approx([-103.939, -116.779, 131.32])
    assert fed(shape, red, "uint8").ravel().tolist() == [255, 0, 0]
    assert fed(shape, encoded(np.uint16([[32896]]))).ravel() == pytest.approx([128 / 255] * 3)
    assert fed(shape, encoded(np.uint8([[[0, 0, 0, 0]]]))).ravel().tolist() == [1, 1, 1]
    on_its_side = Image.Exif()
    on_its_side[0x0112] = 6
    upright = fed((1, 8, 2, 1), encoded(LEVEL[:2], "jpeg", exif=on_its_side, quality=100))
    assert upright.round()[0, :, :, 0].tolist() == [[1, 0]] * 8
    assert fed((), red, "string").item().startswith(b"\x89PNG")
    assert fed((None,), "\ufeff你好\r\n".encode(), "string", name="a.txt").tolist() == ["你好".encode()]


@pytest.mark.parametrize(
    ("shape", "data", "dtype", "words"),
    [
        ((None, 5), npy(np.zeros(4)), "float32", r"takes \[\?, 5\], and file is \[4\]"),
        ((None, 1), npy(np.array([0.5])), "int32", "cannot hold"),
        ((None, 1), npy(np.array([{}])), "float32", "plain array"),
        ((None, 9), npy(np.zeros(9))[:-8], "float32", "not a whole .npy"),
        ((None, 8, 8, 1), encoded(LEVEL)[:45], "float32", "neither a whole image"),
        ((None, 8, 8, 1), b"", "float32", "neither a whole image"),
        ((None, 10), encoded(LEVEL), "float32", "not an image"),
        ((None, None, 1), encoded(LEVEL), "float32", "not an image"),
        ((None, 50, 3), encoded(LEVEL), "float32", "not an image"),
        ((None, 8, 8, 1), encoded(np.float32(LEVEL / 255), "tiff"), "float32", "range is not known"),
        ((10**6, 99, 99, 3), encoded(LEVEL), "float32", "over the limit"),
    ],
    ids=range(11),
)
def test_a_file_that_does_not_fit_gets_the_reason(shape, data, dtype, words):
    with pytest.raises(UsageError, match=words):
        fed(shape, data, dtype)


def test_the_picture_ranks_the_classes_by_name():
    outputs = {"$p^$": np.float32([[0.1, 0.7, 0.2]]), "mask": np.zeros((1, 9, 9, 4)), "id": np.array([1])}
    figure = draw_outputs([LEVEL], outputs, ["a", "$b^$", "c"])
    assert [label.get_text() for label in figure.axes[1].get_yticklabels()] == ["$b^$", "c", "a"]
    assert figure.axes[1].texts[0].get_text() == "70.0%" and png(figure)
    assert draw_outputs([LEVEL], {"id": np.array([1])}, []) is None


@pytest.mark.parametrize("shape", [(None, 16), (None, 24, 24), (None, None, 3), (None, None, None, 3), None])
def test_an_input_that_may_be_a_series_or_has_no_size_gets_a_question(shape):
    with pytest.raises(Untold, match="--image-size"):
        fed(shape, encoded(LEVEL))


def test_a_photo_gets_a_question_and_never_the_first_of_4800_rows():
    tabs = desk_at("stripes/model.ckpt-200", "Try it")
    asked = run(tabs, photo())
    assert "“Image size”" in asked and "“Scale pixels”" in asked and not pictures(tabs)
    tell(tabs, "640x480", "0..1")
    said = run(tabs, "photo.png")
    assert "1 example went in, and dense/add:0 came out with 4,800 rows" in said
    assert not pictures(tabs) and "[[" not in said
    tell(tabs, "8x8", "0..1")
    assert "[1, 2]" in run(tabs, "photo.png") and len(pictures(tabs)) == 1


def test_a_keras_model_of_series_takes_no_photo_and_one_that_rescales_asks_nothing():
    import keras

    keras.Sequential([keras.Input((None, 3)), keras.layers.Dense(1)]).save("series.keras")
    tabs = desk_at("series.keras", "Try it")
    tell(tabs, "640x480", "0..1")
    assert "which is not an image" in run(tabs, photo())
    layers = [keras.layers.Rescaling(1 / 255), keras.layers.GlobalMaxPooling2D()]
    model = keras.Sequential([keras.Input((8, 8, 1)), *layers])
    model.save("scaled.keras")
    model.export("scaled", verbose=False)
    Path("level.png").write_bytes(encoded(LEVEL))
    for path in "scaled.keras", "scaled":
        said = run(desk_at(path, "Try it"), "level.png")
        assert "scaled as 0..255 (by the model" in said and "[[1.]]" in said


LOADING = "saver.restore(session, 'stripes/model.ckpt-200')\n"


@pytest.mark.parametrize(
    ("code", "size", "scaling"),
    [
        ("S = 8\nx = load_img(f, target_size=(S, 6))\nx = array(x) / 255.0", (6, 8), "0..1"),
        ("import cv2\nx = cv2.resize(x, (8, 6))\nx = x / 127.5 - 1", (8, 6), "-1..1"),
        ("from PIL import Image\nx = Image.open(f).resize((8, 6))\nx /= 255", (8, 6), "0..1"),
        ("g = Generator(rescale=1.0 / 255)", None, "0..1"),
        ("from keras.applications.vgg16 import preprocess_input\nx = preprocess_input(x)", None, "caffe"),
        ("x = (x / 255 - 0.5) * 2", None, None),
        ("x = x / 255\nx = x * 2", None, None),
        ("x = 255 - x\ny = x / 255", None, None),
        ("a = f(target_size=(8, 8))\nb = f(target_size=(9, 9))", None, None),
    ],
)
def test_the_code_that_loads_a_model_tells_only_what_is_certain(code, size, scaling):
    Path("predict.py").write_text(LOADING + code)
    Path("unrelated.py").write_text("x = f(target_size=(99, 99)) / 127.5 - 1")
    found = preparation_in_code(locate_one("stripes/model.ckpt-200"), in_colour=False)
    assert [each and each.value for each in found] == [size, scaling]


def test_an_answer_names_the_line_that_it_rests_on_and_the_release_that_it_ran_on():
    Path("predict.py").write_text(LOADING + "x = load_img(f, target_size=(8, 8))\nx = x / 255")
    tabs = desk_at("stripes/model.ckpt-200", "Try it")
    tabs.settings["target"].value = "2.10"
    said = run(tabs, photo())
    assert "at 8×8 (by predict.py:2), in grey, scaled as 0..1 (by predict.py:3)" in said
    assert "installed, and not on 2.10" in said


def test_an_upload_that_is_too_large_or_not_whole_is_never_answered_with_the_last_file():
    tabs = desk_at("stripes/model.ckpt-200", "Try it")
    [box], data = tabs.panels["Try it"].boxes, npy(np.zeros((8, 8, 1)))
    for name, size, words in (
        ("whole.npy", len(data), "It was fed whole.npy"),
        ("part.npy", len(data) + 1, "has not all arrived"),
        ("huge.npy", 10**9, "over the limit"),
    ):
        box.wire.value = json.dumps(
            {"name": name, "size": size, "at": 0, "data": base64.b64encode(data).decode()}
        )
        buttons(tabs)["Run the model"].click()
        assert words in text_of(tabs.tabs)
