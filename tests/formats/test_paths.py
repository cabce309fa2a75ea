from pathlib import Path

import h5py
import pytest

import tfdebugkit
from tests.support import FIXTURES, save_variables, some_weights
from tfdebugkit.files import paths
from tfdebugkit.formats.locate import locate, locate_one
from tfdebugkit.formatting import shell_word


@pytest.mark.parametrize(
    ("text", "absolute", "remote", "name"),
    [
        (r"C:\runs\model.ckpt-7", True, False, "model.ckpt-7"),
        ("C://runs//model.ckpt", True, False, "model.ckpt"),
        ("D:/模型/model", True, False, "model"),
        (r"\\server\share\model", True, False, "model"),
        (r".\runs\model", False, False, "model"),
        ("runs/model", False, False, "model"),
        ("gs://bucket/model", True, True, "model"),
    ],
)
def test_spellings_of_either_system(text, absolute, remote, name):
    assert (paths.is_absolute_anywhere(text), paths.is_remote(text), paths.last_part(text)) == (
        absolute,
        remote,
        name,
    )


@pytest.mark.parametrize("name", ["../x", r"..\x", "/etc/x", r"C:\x", "C:x", r"\x", "a/../../x", ""])
def test_names_that_leave_their_folder(name):
    assert not paths.is_plain_relative(name)


def test_commands_are_quoted_for_each_shell():
    assert shell_word("my model/$x", windows=False) == "'my model/$x'"
    assert shell_word(r"C:\my model", windows=True) == r'"C:\my model"'
    assert shell_word(r"C:\$x", windows=True) == r"'C:\$x'"


def test_a_remote_path_is_refused_before_anything_opens_it():
    with pytest.raises(tfdebugkit.UsageError, match="remote"):
        paths.local("s3://bucket/model")


@pytest.mark.parametrize(
    "part", ["", "saved_model.pb", "variables", "variables/variables", "variables/variables.index"]
)
def test_any_part_of_a_saved_model_leads_to_it(part):
    folder = FIXTURES / "beam_saved_115" / "saved_model"
    assert locate_one(folder / part).path == str(folder)


def test_serving_versions_are_all_checked_and_the_highest_is_meant(old_model):
    source = old_model("addons_215") / "saved_model"
    Path("served").mkdir()
    source.rename("served/10")
    (old_model("beam_saved_115") / "saved_model").rename("served/9")
    assert len(locate("served").models) == 2
    assert locate_one("served").path == str(Path("served/10"))


def test_other_programs_files_are_no_models(here):
    prefix = save_variables("run/model.ckpt", some_weights())
    Path("run/label_map.pbtxt").write_text("item {\n id: 1\n}\n")
    Path("run/search.index").write_bytes(b"DIRC\0\0\0\2")
    Path("run/notes.meta").write_text("guid: 1\n")
    Path("run/train-00000-of-00002").write_bytes(b"\x10" + bytes(40))
    with h5py.File("run/data.h5", "w") as file:
        file["images"] = [1, 2]
    assert [Path(each.path) for each in locate("run").models] == [Path(prefix)]


def test_several_models_are_not_guessed_between(old_model):
    old_model("gather_tree_12"), old_model("lstm_10")
    with pytest.raises(tfdebugkit.UsageError, match="holds 2 models"):
        locate_one(".")
