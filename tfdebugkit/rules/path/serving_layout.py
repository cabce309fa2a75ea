"""TensorFlow Serving finds no model under its base path.

Serving does not take the folder of a SavedModel. It takes the folder above, and serves the subfolder
whose name is the highest number:

    /models/pets/              the base path
    /models/pets/1/saved_model.pb
    /models/pets/1/variables/

In Docker the base path is a path inside the container, `/models/$MODEL_NAME` unless you set another.
Only `explain` reports this rule.
"""

from tfdebugkit.rules.symptom import Symptom, answer, causes

SYMPTOMS = [
    Symptom(
        answer(
            "TensorFlow Serving finds no numbered version folder in {path}",
            *causes(
                "saved_model.pb lies directly in the base path, not in a subfolder such as 1/",
                "in Docker, the mount's source is wrong or relative, so the folder is empty",
            ),
            help="move saved_model.pb and variables/ into a subfolder of the base path called 1",
        ),
        ["No versions of servable {name} found under base path <{path}|>", "No versions of servable"],
    ),
    Symptom(
        answer(
            "TensorFlow Serving's base path {path} does not exist",
            "in Docker this is a path inside the container: "
            "the mount's target and MODEL_NAME must agree with it",
            help="give --model_base_path an absolute path, to the folder that holds the version folders",
        ),
        [
            "Could not find base path {path} for servable",
            "Expected model {name} to have an absolute path or URI; got base_path()={path}",
        ],
    ),
    Symptom(
        answer(
            "TensorFlow Serving has loaded no model of the name in the request",
            *causes("the request's name or version differs from --model_name", "the model failed to load"),
            help="explain the server's own log, which gives the cause of a failed load",
        ),
        ["Servable not found for request"],
        rank="aftermath",
    ),
]
