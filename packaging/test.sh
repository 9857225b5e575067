#!/usr/bin/env bash
# Installs what is missing, then runs the tests. Arguments go to pytest.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_system bubblewrap dbus git gnome-keyring graphviz iproute2 nodejs xdotool xvfb
# The agent's tests run a project's own tests, with the machine's Python.
python3 -c 'import pytest' 2>/dev/null || install_packages python3-pytest
install_python_packages
install_fallback_browser
cd "$root"
"$venv/bin/python" -m tests.support.real_models
"$venv/bin/python" -m tests.support.temporal
exec "$venv/bin/python" -m pytest -n 3 --dist loadfile "$@"
