"""One JupyterLab on loopback, started as a user starts it, and a Chromium page on it."""

import json
import os
import secrets
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PATIENCE_SECONDS = 150
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    # Every cell stays in the page, so that what is scrolled out of sight can be found.
    "notebook-extension/tracker": {"windowingMode": "none"},
}
KERNEL_IS_IDLE = """() => {
    const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
    return kernel?.status === 'idle' && kernel.connectionStatus === 'connected'
}"""


@dataclass
class Lab:
    folder: Path
    url: str
    token: str

    def open(self, page, notebook):
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        workspace = secrets.token_hex(4)
        page.goto(f"{self.url}lab/workspaces/{workspace}/tree/{notebook}.ipynb?token={self.token}")
        page.wait_for_function(KERNEL_IS_IDLE)

    def run(self, page, notebook):
        """Gives a locator of all outputs: JupyterLab's own buttons have names like ours."""
        self.open(page, notebook)
        command(page, "notebook:run-all-cells")
        assert page.locator("[data-mime-type='application/vnd.jupyter.error']").all_inner_texts() == []
        return page.locator(".jp-OutputArea")


def command(page, name, **arguments):
    script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
    page.evaluate(script, [name, arguments])


@contextmanager
def serving(home):
    for name, values in SETTINGS.items():
        file = home / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    # A user's own configuration must not hide the notebooks.
    elsewhere = {"root_dir": str(home / "config"), "preferred_dir": str(home / "config")}
    (home / "config/jupyter_server_config.json").write_text(json.dumps({"ServerApp": elsewhere}))
    places = {f"JUPYTER_{name.upper()}_DIR": str(home / name) for name in ("config", "data", "runtime")}
    folder, token = home / "notebooks", secrets.token_hex(16)
    program = Path(sys.executable).with_name("tfdebugkit")
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={token}"),
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(
            [program, "lab", folder, "--", *options], env=os.environ | places, stdout=log, stderr=log
        )
    url = _address(home, server)
    try:
        yield Lab(folder, url, token)
    finally:
        request = urllib.request.Request(f"{url}api/shutdown?token={token}", b"")
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
        server.wait(PATIENCE_SECONDS)


def _address(home, server):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        if "is running at" in (home / "server.log").read_text():
            return json.loads(next((home / "runtime").glob("jpserver-*.json")).read_text())["url"]
        time.sleep(0.2)
    server.terminate()
    raise RuntimeError("JupyterLab did not start:\n" + (home / "server.log").read_text())
