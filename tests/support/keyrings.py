"""A real keyring. It is loaded for every test by conftest."""

import gc
import os
import shutil
import signal
import subprocess
import warnings

import keyring.backends.SecretService
import keyring.core
import pytest


@pytest.fixture
def secret_service(tmp_path, monkeypatch):
    """A session bus and an unlocked GNOME keyring of the test's own."""
    if not shutil.which("gnome-keyring-daemon"):
        pytest.skip("needs gnome-keyring")
    for name in ("HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    script = (
        "printf pass | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null & "
        "until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner "
        "string:org.freedesktop.secrets >/dev/null; do sleep 0.1; done; "
        'echo "$DBUS_SESSION_BUS_ADDRESS"; wait'
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    command = ["dbus-run-session", "sh", "-c", script]
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as bus:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
        monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.SecretService.Keyring")
        monkeypatch.setattr(keyring.core, "_keyring_backend", keyring.backends.SecretService.Keyring())
        yield
        os.killpg(bus.pid, signal.SIGTERM)
    # The keyring package leaves its connection open when the keyring is locked.
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        gc.collect()
