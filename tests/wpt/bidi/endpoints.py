"""The two endpoints that are compared. Each gives a fresh Chromium for each connection to its URL."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

from wptrunner.browsers.chrome_spki_certs import WPT_FINGERPRINT

FLAGS = [
    "--host-resolver-rules=MAP nonexistent.*.test ~NOTFOUND, MAP *.test 127.0.0.1, MAP * ~NOTFOUND, "
    "EXCLUDE localhost, EXCLUDE 127.0.0.1",
    f"--ignore-certificate-errors-spki-list={WPT_FINGERPRINT}",
    "--window-size=800,600",
]

# What Vibium passes by itself. The features are parts of Chrome's window, which cost a renderer.
DRIVER_FLAGS = [
    "--headless",
    "--disable-infobars",
    "--disable-component-update",
    "--disable-field-trial-config",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


@contextmanager
def running(command, home, greeting, **variables):
    """Runs a server in a process group of its own, and gives what `greeting` captures of its output."""
    env = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, "LANG": "C.UTF-8", **variables}
    server = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True, start_new_session=True)
    try:
        yield next(found[1] for line in server.stdout if (found := re.search(greeting, line)))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@contextmanager
def vibium(home):
    """Gives the URL, and the capabilities to ask for."""
    program = os.environ["VIBIUM_BIN_PATH"]
    variables = {"VIBIUM_HOME": home, "VIBIUM_CHROME_ARGS": shlex.join(FLAGS)}
    try:
        with running([program, "serve", "--headless", "--port", "0"], home, r"(ws://\S+)", **variables) as url:
            yield url, {}
    finally:
        subprocess.run([program, "service", "stop"], env={"HOME": home, **variables}, capture_output=True)


@contextmanager
def chromedriver(home):
    options = {"binary": shutil.which("chromium"), "args": FLAGS + DRIVER_FLAGS}
    with running(["chromedriver", "--port=0"], home, r"successfully on port (\d+)") as port:
        yield f"ws://127.0.0.1:{port}/session", {"goog:chromeOptions": options}
