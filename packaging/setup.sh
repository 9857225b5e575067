# Sourced by start.sh, test.sh and build.sh: installs whatever is missing, and nothing else.
# Messages go to stderr, so that the program's stdout stays its own.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

# All are for Qt but libgomp1, which the built-in model needs.
libraries=(fonts-noto-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libgomp1 libxcb-cursor0
    libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxkbcommon-x11-0)

say() { echo "deepthink: $*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        fail "This needs root, and sudo is missing; ask an administrator to run: $*"
    fi
}

# Newer releases renamed some libraries with a t64 suffix; the old names still install them.
is_installed() { [[ $(dpkg-query -W -f '${Status} ' "$1" "$1t64" 2>/dev/null) == *"ok installed"* ]]; }

install_packages() {
    has apt-get || return 0
    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing system packages: ${missing[*]}"
    as_root apt-get update -qq >&2 || say "The package lists could not be refreshed; trying with the old ones."
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        "${missing[@]}" </dev/null >&2 ||
        fail "apt-get could not install ${missing[*]}; check your connection and run this again."
}

has_browser() {
    local name
    for name in google-chrome google-chrome-stable microsoft-edge chromium chromium-browser; do
        has "$name" && return 0
    done
    [ -d "/Applications/Google Chrome.app" ] || [ -d "/Applications/Microsoft Edge.app" ]
}

find_uv() {
    uv=$(command -v uv || echo "$root/.tools/bin/uv")
    [ -x "$uv" ] && return 0
    python3 -c 'import ensurepip' 2>/dev/null || install_packages ca-certificates python3 python3-venv
    say "Installing uv in $root/.tools"
    { python3 -m venv --clear "$root/.tools" && "$root/.tools/bin/pip" install --quiet uv; } </dev/null >&2 ||
        fail "uv could not be installed; install Python 3 with venv, or uv itself, and run this again."
}

# install_python_packages [UV FLAGS]. The stamp makes an unchanged checkout cost one checksum.
install_python_packages() {
    local wanted stamp="$venv/.synced$*"
    wanted="$root $(cat "$root/pyproject.toml" "$root/uv.lock" | cksum)"
    [ -x "$venv/bin/deepthink" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return 0
    find_uv
    say "Installing the locked Python packages in $venv"
    UV_PROJECT_ENVIRONMENT=$venv "$uv" sync --quiet --frozen --inexact --project "$root" "$@" </dev/null >&2 ||
        fail "The Python packages could not be installed; check your connection and run this again."
    echo "$wanted" >"$stamp"
}

# install_system [MORE PACKAGES]
install_system() {
    if has_browser; then
        install_packages "${libraries[@]}" "$@"
    else
        install_packages "${libraries[@]}" chromium "$@"
    fi
}

# Where there is no apt-get, Playwright's own Chromium is the browser.
install_fallback_browser() {
    has_browser || [ -e "$venv/.browser" ] && return 0
    say "Installing Playwright's Chromium"
    "$venv/bin/playwright" install --no-shell chromium >&2 && touch "$venv/.browser" ||
        say "No browser could be installed; install Chrome, Edge or Chromium to explore."
}
