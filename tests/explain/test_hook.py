import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance()

    def run_cell(code):
        with capture_output() as captured:
            shell.run_cell(code)
        return captured.stdout + captured.stderr, [output.data["text/html"] for output in captured.outputs]

    shell.display_formatter.active_types = ["text/plain", "text/html"]
    run_cell("%load_ext tfdebugkit")
    yield run_cell
    InteractiveShell.clear_instance()


@pytest.fixture
def failing_cell(recorded):
    message = recorded("feed").strip().splitlines()[-1].removeprefix("ValueError: ")
    return f"raise ValueError({message!r})"


def test_a_card_follows_the_traceback_until_the_extension_is_unloaded(run, failing_cell):
    run("%reload_ext tfdebugkit")
    printed, (card,) = run(failing_cell)
    assert "Cannot feed value" in printed
    assert "input-shape" in card
    run("%unload_ext tfdebugkit")
    printed, cards = run(failing_cell)
    assert "Cannot feed value" in printed and not cards


QUOTING = """message = "NotFoundError: Op type not registered 'GatherTree' in binary running on x".nothing"""


@pytest.mark.parametrize(
    "cell",
    [QUOTING, QUOTING.replace("NotFoundError: ", ""), "x = 1", "1 / 0", "def (", "raise KeyboardInterrupt"],
)
def test_other_cells_get_no_card(cell, run):
    assert run(cell)[1] == []


def test_a_refusal_to_explain_stays_silent(run, failing_cell, monkeypatch):
    monkeypatch.setattr("tfdebugkit.engine.explain.logs.LIMIT", 10)
    printed, cards = run(failing_cell)
    assert "Cannot feed value" in printed
    assert "limit" not in printed and not cards
