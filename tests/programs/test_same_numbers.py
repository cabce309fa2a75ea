"""A ported program prints what the original printed on its own release: tools/fixtures/record_programs.py."""

import base64
import gzip
import json
import subprocess
import sys

import numpy as np
import pytest

import tfdebugkit
from tests.programs.generated import generated
from tests.programs.graphs import GRAPHS_ON_COMPAT, GRAPHS_ON_TF_KERAS
from tests.programs.idioms import IDIOMS_ON_KERAS_3, IDIOMS_ON_TF_KERAS
from tests.programs.running import RECORDING, printed_by, write_project
from tests.programs.tensorflow_2 import ON_KERAS_3, ON_TF_KERAS
from tests.programs.training import TRAINING_ON_KERAS_3, TRAINING_ON_TF_KERAS
from tests.programs.tutorials import TUTORIALS
from tests.programs.written import PROGRAMS

RECORDED = json.loads(gzip.decompress(RECORDING.read_bytes()))
NEED_TF_KERAS = {
    "slim_restores_its_checkpoint",
    "adversaries",
    "keras_in_a_session",
    "lists_and_a_saved_lambda",
}
# Keras 2.2.4 did not order its step counter and its `decay`. In this graph it counts one step ahead.
DECAYS_EARLY = {"77"}
IN_OWN_PROCESS = {*NEED_TF_KERAS, "session_and_old_ops", "weights_of_theano", "contrib_without_slim"}
TUTORIALS_ON_TF_KERAS = {
    "an_optimizer_with_get_updates",
    "a_registered_activation_and_a_listed_weight",
    "slim_clips_its_gradients",
    "compat_if_it_is_there",
    "a_critic_with_a_gradient_penalty",
    "a_train_op_and_a_private_linear_layer",
    "regression_with_an_optimizer_of_tf_train",
    "a_shared_layers_second_output",
    "variational_autoencoder",
    "agent_with_one_optimizer",
    "fine_tuning_a_frozen_base",
    "characters_and_a_vocabulary",
    "answers_to_padded_questions",
    "gan_that_switches_its_critic",
    "a_schedule_and_a_step_of_ones_own",
    "heat_map_by_gradients",
    "layers_that_only_keras_2_has",
}
TUTORIALS_IN_OWN_PROCESS = {*TUTORIALS_ON_TF_KERAS, "tensorflow_if_it_is_installed", "xavier_in_both_forms"}
NEED_DATA_PACKAGES = {
    "fewer_steps_than_images",
    "fewer_steps_in_tensorflow_2",
    "more_steps_than_images",
    "a_search_by_scikit_learn",
    "tables_by_pandas",
    "pictures_by_scipy",
    "words_for_the_projector",
}
QUICK_TUTORIALS = {
    "several_labels_for_a_comment",
    "features_by_a_layers_name",
    "captions_from_a_popped_layer",
    "callbacks_of_ones_own",
    "branches_and_distances",
    "age_and_gender",
    "imports_for_two_releases",
    "separable_layers_for_several_gpus",
}


def original(name, files, folder):
    stored = {file: base64.b64decode(data) for file, data in RECORDED[name].get("files", {}).items()}
    return write_project(
        folder / name, {file: text for file, text in files.items() if file != "make.py"} | stored
    )


def ported(name, files, folder):
    project = original(name, files, folder)
    assert any(each.severity != "note" for each in tfdebugkit.check(project).findings)
    report = tfdebugkit.fix(project, folder / f"{name}-fixed", quick=True)
    assert report.project, report
    is_on_tf_keras = any(each.startswith("tf-keras") for each in report.requires)
    assert is_on_tf_keras == (
        name
        in {
            *NEED_TF_KERAS,
            *TUTORIALS_ON_TF_KERAS,
            *ON_TF_KERAS,
            *IDIOMS_ON_TF_KERAS,
            *TRAINING_ON_TF_KERAS,
            *GRAPHS_ON_TF_KERAS,
        }
    )
    assert tfdebugkit.fix(report.project, diff=True, quick=True).diff == ""
    assert tfdebugkit.check(report.project).ok
    return report.project


def differences(names, folders, environment=None):
    found = {}
    for name, numbers in zip(names, printed_by(folders, environment=environment), strict=True):
        pairs = zip(numbers, RECORDED[name]["numbers"], strict=False)
        if isinstance(numbers, str) or not all(
            len(new) == len(old) and np.allclose(new, old, rtol=2e-3, atol=2e-4) for new, old in pairs
        ):
            found[name] = numbers if isinstance(numbers, str) else (numbers, RECORDED[name]["numbers"])
    return found


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 100), marks=pytest.mark.exhaustive)])
def test_generated_programs(seeds, tmp_path):
    names = [str(seed) for seed in seeds]
    found = differences(names, [ported(name, generated(int(name))[1], tmp_path) for name in names])
    assert found.keys() == DECAYS_EARLY.intersection(names), found


@pytest.mark.parametrize(
    "names",
    [[name] for name in sorted(IN_OWN_PROCESS)] + [sorted(PROGRAMS.keys() - IN_OWN_PROCESS)],
    ids=lambda names: names[0],
)
def test_written_programs(names, tmp_path):
    assert differences(names, [ported(name, PROGRAMS[name][1], tmp_path) for name in names]) == {}


@pytest.mark.parametrize(
    "names",
    [
        QUICK_TUTORIALS,
        *(
            pytest.param(names, marks=pytest.mark.exhaustive)
            for names in (
                TUTORIALS.keys() - QUICK_TUTORIALS - TUTORIALS_IN_OWN_PROCESS - NEED_DATA_PACKAGES,
                *({name} for name in sorted(TUTORIALS_IN_OWN_PROCESS)),
            )
        ),
    ],
    ids=min,
)
def test_tutorials(names, tmp_path):
    names = sorted(names)
    assert differences(names, [ported(name, TUTORIALS[name][1], tmp_path) for name in names]) == {}


@pytest.mark.parametrize("table", [ON_KERAS_3, ON_TF_KERAS], ids=["keras 3", "tf-keras"])
def test_habits_of_tensorflow_2(table, tmp_path, runs_all):
    folders = {name: ported(name, files, tmp_path) for name, (_, files) in table.items()}
    names = list(table)[:: 1 if runs_all else 4]
    assert differences(names, [folders[name] for name in names]) == {}


@pytest.mark.parametrize("table", [IDIOMS_ON_KERAS_3, IDIOMS_ON_TF_KERAS], ids=["keras 3", "tf-keras"])
def test_idioms(table, tmp_path):
    assert (
        differences(list(table), [ported(name, files, tmp_path) for name, (_, files) in table.items()]) == {}
    )


@pytest.mark.parametrize("table", [TRAINING_ON_KERAS_3, TRAINING_ON_TF_KERAS], ids=["keras 3", "tf-keras"])
def test_habits_of_training(table, tmp_path):
    folders = [ported(name, files, tmp_path) for name, (_, files) in table.items()]
    assert differences(list(table), folders) == {}


@pytest.mark.parametrize("name", GRAPHS_ON_COMPAT | GRAPHS_ON_TF_KERAS)
def test_habits_of_graphs(name, tmp_path, runs_all):
    """Each needs a process of its own, for its flags and its default graph."""
    copy = ported(name, (GRAPHS_ON_COMPAT | GRAPHS_ON_TF_KERAS)[name][1], tmp_path)
    if runs_all or name in ("flags_of_2016", "cells_of_2016_and_their_checkpoint"):
        assert differences([name], [copy]) == {}


@pytest.mark.exhaustive
def test_each_habit_goes_wrong_as_it_stands(tmp_path):
    habits = (
        ON_KERAS_3
        | ON_TF_KERAS
        | IDIOMS_ON_KERAS_3
        | IDIOMS_ON_TF_KERAS
        | TRAINING_ON_KERAS_3
        | TRAINING_ON_TF_KERAS
    )
    folders = [original(name, files, tmp_path) for name, (_, files) in habits.items()]
    assert differences(list(habits), folders).keys() == habits.keys()


@pytest.mark.parametrize(
    "name", ["a_checkpoint_of_objects", "weights_in_a_checkpoint", "minimize", "watched_weights"]
)
def test_a_habit_dates_a_program_that_has_no_requirements(name, tmp_path):
    project = original(name, ON_TF_KERAS[name][1], tmp_path)
    (project / "requirements.txt").unlink()
    assert "needs-tf-keras" in [each.rule for each in tfdebugkit.check(project).findings]


@pytest.mark.parametrize(
    "name", ["a_plain_variable_in_a_layer", "weights_by_their_names", "built_from_a_shape"]
)
def test_a_habit_that_runs_today_is_left_alone_without_a_date(name, tmp_path):
    project = original(name, ON_TF_KERAS[name][1], tmp_path)
    (project / "requirements.txt").unlink()
    assert tfdebugkit.check(project).findings == []


def test_a_program_for_the_newer_optimizers_keeps_them_on_tf_keras(tmp_path):
    files = dict(ON_TF_KERAS["minimize"][1], **{"requirements.txt": "tensorflow==2.13.0"})
    files["main.py"] = files["main.py"].replace("SGD(0.1)", "SGD(0.1, weight_decay=0.5)")
    copy = tfdebugkit.fix(write_project(tmp_path / "p", files), tmp_path / "out", quick=True).project
    # Each step takes 0.05 of the value as decay, and 0.2 for the gradient.
    assert np.allclose(printed_by([copy]), 2 * 0.75**3)


def test_a_program_that_writes_logs_requires_tensorboard(tmp_path):
    project = write_project(tmp_path / "p", TUTORIALS["more_steps_than_images"][1])
    for target, requires in (("2.22", ["tensorboard"]), ("2.19", [])):
        assert tfdebugkit.fix(project, tmp_path / target, target=target, quick=True).requires == requires


@pytest.fixture(scope="module")
def data_packages(tmp_path_factory):
    """Today's scikit-learn, pandas and TensorBoard, in a folder apart, since Keras imports them if it can."""
    folder = tmp_path_factory.mktemp("packages")
    install = ["-m", "pip", "install", "--quiet", "--target", folder, "scikit-learn", "pandas", "tensorboard"]
    subprocess.run([sys.executable, *install, f"numpy=={np.__version__}"], check=True)
    return folder


@pytest.mark.exhaustive
def test_programs_that_use_scikit_learn_and_pandas(data_packages, tmp_path):
    names = sorted(NEED_DATA_PACKAGES)
    folders = [ported(name, TUTORIALS[name][1], tmp_path) for name in names]
    assert differences(names, folders, {"PYTHONPATH": str(data_packages)}) == {}
