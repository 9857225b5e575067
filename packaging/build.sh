#!/usr/bin/env bash
# Makes dist/deepthink, which needs no Python, and from it a .deb on Debian or a .dmg on macOS.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

[ "$(uname)" = Darwin ] || has dpkg-deb ||
    fail "The Linux build is made on Debian or a system based on it, and then runs on others too."
install_packages "${libraries[@]}" binutils dpkg-dev libwayland-client0 libwayland-cursor0
find_uv
say "Installing the locked Python packages in $root/build/venv"
# setuptools would put the files of an earlier build into the wheel.
rm -rf "$root/build/lib"
UV_PROJECT_ENVIRONMENT=$root/build/venv "$uv" sync --quiet --frozen --project "$root" --no-dev --group=build \
    --all-extras --no-editable --reinstall-package=deepthink-desktop </dev/null ||
    fail "The Python packages could not be installed; check your connection and run this again."

python=$root/build/venv/bin/python
# Debian keeps the shared library of its Python, which PyInstaller needs, in a package of its own.
if [ "$("$python" -c 'import sys; print(sys.base_prefix)')" = /usr ]; then
    install_packages "libpython$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')"
fi
exec "$python" "$root/packaging/freeze/build.py"
