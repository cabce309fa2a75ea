"""Whole folders: what is copied, what is run, and how the result is shown."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import tfdebugkit
from tests.programs.running import write_project
from tests.programs.test_same_numbers import original
from tests.programs.training import TRAINING_ON_KERAS_3
from tests.support import command
from tfdebugkit.engine.project import copying
from tfdebugkit.engine.project.running import command_words
from tfdebugkit.programs.project import MOST_BYTES, project_at
from tfdebugkit.render.html import to_html

OLD = "import sys\nimport numpy as np\nprint(np.int(3.5), sys.argv[1:])\n"
TANK = Path(tfdebugkit.__file__).parent / "lessons" / "data" / "tank" / "tank.h5"


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_copy_may_lie_inside_and_leaves_out_what_is_not_the_projects(here):
    others = [".git/config", "env/pyvenv.cfg", "env/bin/old.py", "__pycache__/a.pyc", "data/a.csv", ".env"]
    write_project(".", {"main.py": OLD} | dict.fromkeys(others, "print 1"))
    report = tfdebugkit.fix(".", "fixed")
    assert files_in("fixed") == {"main.py", "requirements.txt", "data/a.csv", ".env"}
    assert ".git, __pycache__, env" in report.skipped[0].why and Path("main.py").read_text() == OLD


def test_programs_in_a_folder_that_is_also_an_environment_are_ported(here):
    write_project("p", {"code/main.py": OLD, "code/pyvenv.cfg": "", "code/Lib/site-packages/old.py": OLD})
    assert tfdebugkit.fix("p", "out").ok
    assert files_in("out") == {"code/main.py", "code/pyvenv.cfg", "requirements.txt"}


def test_large_data_is_left_out_unless_it_is_asked_for(here, monkeypatch):
    monkeypatch.setattr(copying, "MOST_FILES", 3)
    write_project("p", {"main.py": OLD, "small/a": "", **{f"big/{n}": "" for n in range(5)}})
    (warning,) = tfdebugkit.fix("p", "out").findings
    assert warning.facts["paths"] == ["big"] and files_in("out") == {"main.py", "requirements.txt", "small/a"}
    assert not tfdebugkit.fix("p", "all", copy_data=True).findings and len(files_in("all/big")) == 5


def test_links_are_not_followed_out_of_the_project(here):
    write_project(".", {"p/main.py": OLD, "p/a.txt": "a", "secret/old.py": OLD})
    os.symlink("../secret", "p/outside")
    os.symlink(os.path.abspath("p/a.txt"), "p/inside")
    report = tfdebugkit.fix("p", "out")
    assert not os.path.lexists("out/outside") and "leaves the project" in report.skipped[0].why
    assert Path("out/inside").resolve() == Path("out/a.txt").resolve()


def test_a_lone_script_takes_its_modules_and_files_along(here):
    files = {"main.py": "import util\nopen('a.txt')", "util.py": OLD, "a.txt": "", "other.py": OLD}
    write_project("p", files)
    assert tfdebugkit.check("p/main.py").ok and not tfdebugkit.check("p/util.py").ok
    tfdebugkit.fix("p/main.py", "out")
    assert files_in("out") == {"main.py", "util.py", "a.txt", "requirements.txt"}


@pytest.mark.newest
def test_one_model_keeps_its_name_and_is_still_the_reports_model(here):
    import keras

    write_project("p", {"main.py": "print(1)", "models/tank.h5": TANK.read_bytes()})
    report = tfdebugkit.fix("p", "out")
    assert (report.project, Path(report.model), report.verified) == (
        "out",
        Path("out/models/tank.h5"),
        "runs",
    )
    assert keras.models.load_model(report.model).count_params()
    assert tfdebugkit.fix("out", "again").project == "out" and not os.path.exists("again")
    assert tfdebugkit.inspect("p").layers


@pytest.mark.newest
def test_a_script_beside_a_model_does_not_hide_where_the_model_loads(here):
    write_project("p", {"tank.h5": TANK.read_bytes()})
    alone = tfdebugkit.check("p").loads_on
    write_project("p", {"main.py": "print(1)"})
    assert alone and tfdebugkit.check("p").loads_on == alone


@pytest.mark.newest
@pytest.mark.parametrize("others", [{}, {"requirements.txt": "keras==2.2.4"}])
def test_weights_that_keras_3_wrote_date_a_program_as_todays(here, others):
    text = "from keras.layers import LSTM, Input\nfrom keras.models import Sequential\n"
    text += "net = Sequential([Input((3, 2)), LSTM(2)])\nnet.compile('adam', 'mse')\n"
    write_project("p", {"main.py": text + "net.load_weights('m.weights.h5')", **others})
    assert bool(tfdebugkit.fix("p", diff=True).diff) == bool(others)
    exec(text + "net.save_weights('p/m.weights.h5')", {})
    assert not tfdebugkit.fix("p", diff=True).diff


@pytest.mark.newest
def test_a_folder_of_several_models(here):
    write_project("p", dict.fromkeys(["a.h5", "b.h5"], TANK.read_bytes()))
    report = tfdebugkit.fix("p", "out", quick=True)
    assert report.model is None and files_in(report.project) == {"a.h5", "b.h5"}
    assert tfdebugkit.check("out").ok


@pytest.mark.newest
@pytest.mark.parametrize(("labels", "severity"), [("a\nb\nc\n", "note"), ("a\nb\n", "warning")])
def test_labels_are_compared_with_the_model(here, labels, severity):
    import keras

    text = "import keras\nkeras.models.load_model('m.keras')\nopen('labels.txt')"
    write_project("p", {"main.py": text, "labels.txt": labels})
    keras.Sequential([keras.Input((2,)), keras.layers.Dense(3)]).save("p/m.keras")
    assert [(each.rule, each.severity) for each in tfdebugkit.check("p").findings] == [
        ("side-file", severity)
    ]


def test_a_pickle_is_never_run(here):
    class Writes:
        def __reduce__(self):
            return open, ("was-run", "w")

    write_project(
        "p", {"main.py": "import pickle\npickle.load(open('a.pkl', 'rb'))", "a.pkl": pickle.dumps(Writes())}
    )
    assert tfdebugkit.check("p").ok and not os.path.exists("was-run")


def test_git_applies_the_patch(here):
    files = {
        "a b/中.py": OLD.replace("\n", "\r\n"),
        "b.py": b"# coding: latin-1\nimport numpy\n'\xe9', numpy.int",
    }
    write_project("p", files)
    tfdebugkit.fix("p", "out")
    patch = subprocess.run(
        [sys.executable, "-m", "tfdebugkit", "fix", ".", "--diff"], cwd="p", capture_output=True
    )
    assert files_in("p") == files.keys()
    subprocess.run(["git", "apply"], cwd="p", input=patch.stdout, check=True, capture_output=True)
    assert all(Path("p", name).read_bytes() == Path("out", name).read_bytes() for name in files_in("out"))


def test_only_run_runs_anything(here, monkeypatch):
    write_project("p", {"main.py": OLD + "open('mark', 'w')", "slow.py": "while 1: 0", "bad.py": "1 / 0"})
    report = tfdebugkit.fix("p", "out", run="main.py 'a b'", reference_python=sys.executable)
    assert report.verified == "runs" and not list(Path().rglob("mark"))
    assert [(run.where, run.status, run.output.strip()) for run in report.runs] == [
        ("copy", 0, "3 ['a b']"),
        ("original", 1, ""),
    ]
    assert "|  3 ['a b']" in repr(report)
    failed = tfdebugkit.fix("p", "second", run="bad.py")
    assert failed.project is None and "ZeroDivisionError" in failed.findings[0].message
    monkeypatch.setenv("TFDEBUGKIT_TIME_LIMIT", "1")
    assert tfdebugkit.fix("p", "third", run="slow.py").verified == "checked"
    with pytest.raises(tfdebugkit.UsageError, match="must begin with a program"):
        tfdebugkit.fix("p", "fourth", run="rm -r .")


def test_a_command_as_windows_spells_it(here):
    project = project_at(str(write_project("p", {"src/train.py": ""})))
    words = command_words(r'python src\train.py --data "C:\my data"', project, windows=True)
    assert words == ["src/train.py", "--data", r"C:\my data"]


def test_a_notebook_keeps_all_but_its_edits(here):
    cells = [
        nbformat.v4.new_markdown_cell("np.int"),
        nbformat.v4.new_code_cell(
            "%matplotlib inline\nimport numpy as np\nfiles = !ls \\\n  -a\npip install x"
        ),
        nbformat.v4.new_code_cell("%%bash\necho np.int"),
        nbformat.v4.new_code_cell("%%time\nif 1:\n    !echo {x}\n    %time y = 1\nz = (7\n% 2)\nnp.int?"),
        nbformat.v4.new_code_cell(
            "%time x = np.int(1)", outputs=[nbformat.v4.new_output("stream", text="np.int")]
        ),
    ]
    text = nbformat.writes(nbformat.v4.new_notebook(cells=cells))
    write_project("p", {"a.ipynb": text})
    (finding,) = json.loads(command("check", "p", "--json").stdout)["findings"]
    assert (finding["cell"], finding["line"], finding["column"]) == (5, 1, 11)
    tfdebugkit.fix("p", "out")
    assert Path("out/a.ipynb").read_text() == text.replace("np.int(1)", "int(1)")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.py", b"x = 1\ndef (:"),
        ("a.py", b"x = '\xff'"),
        ("a.py", b"\0"),
        ("a.py", b"(" * 9999),
        ("a.ipynb", b"[1]"),
    ],
)
def test_what_does_not_parse_is_a_finding_and_is_copied_unchanged(here, name, data):
    report = tfdebugkit.fix(write_project("p", {name: data, "main.py": OLD}), "out")
    assert [(each.rule, bool(each.line)) for each in report.findings] == [("unparsable-program", True)]
    assert Path("out", name).read_bytes() == data


def test_a_program_past_the_limit(here):
    write_project("p", {"big.py": b"#" * (MOST_BYTES[".py"] + 1), "main.py": ""})
    assert "limit" in tfdebugkit.check("p").skipped[0].why
    assert command("check", "p/big.py").returncode == 2


def test_source_stays_text(here):
    write_project("p", {"main.py": "import numpy as np\nnp.int, '<b>$x$\x1b[31m --quick'"})
    for report in (tfdebugkit.check("p"), tfdebugkit.fix("p", "out")):
        assert "<b>$" not in to_html(report) and "&lt;b&gt;" in to_html(report)
        assert "\x1b" not in repr(report) + to_html(report) and "quick=True" not in repr(report)
    assert "main.py:2:1" in command("check", "p").stdout


def test_ignore_and_leave_out(here):
    write_project("p", {"main.py": "import numpy as np\nnp.int\nnp.int\n"})
    assert tfdebugkit.check("p", ignore="removed-name").ok
    assert command("check", "p", "--ignore", "no-such-rule").returncode == 2
    first, _ = tfdebugkit.fix("p", "out", dry_run=True).applied[0].changes
    assert tfdebugkit.fix("p", "out", leave_out=first.key).findings[0].line == 2
    assert Path("out/main.py").read_text() == "import numpy as np\nnp.int\nint\n"


def test_a_missing_op_is_shown_where_the_program_loads_its_graph(here):
    shutil.copytree(Path(__file__).parent.parent / "fixtures" / "models" / "gather_tree_12", "p/net")
    text = "import tensorflow as tf\nprint(1)\ntf.io.gfile.GFile('net/frozen.pb', 'rb').read()"
    (finding,) = tfdebugkit.check(write_project("p", {"main.py": text})).findings
    assert (finding.rule, Path(finding.file).name, finding.line) == ("missing-op", "main.py", 3)
    assert "frozen.pb" in finding.message and "GatherTree" in finding.headline


def test_a_model_keeps_the_losses_that_its_program_gives_and_is_verified_without_them(here):
    name = "training_goes_on_with_own_functions"
    report = tfdebugkit.fix(original(name, TRAINING_ON_KERAS_3[name][1], here), "out")
    assert report.ok and any("verified: runs" in each.details for each in report.applied)
    assert [each.check for each in report.skipped if "the project's own dice" in each.why] == ["compiling"]


def test_a_stored_loss_that_does_not_go_with_its_activation_is_named(here):
    name = "accuracy_of_a_stored_model_with_several_labels"
    model = original(name, TRAINING_ON_KERAS_3[name][1], here) / "tags.h5"
    assert not tfdebugkit.fix(model, "sigmoid", quick=True).findings
    model.write_bytes(model.read_bytes().replace(b"sigmoid", b"softmax"))
    (warning,) = tfdebugkit.fix(model, "softmax", quick=True).findings
    assert "binary_crossentropy took the outputs" in warning.message
