# Dot-sourced by start.ps1 and build.ps1: installs whatever is missing, and nothing else.
# Messages go to stderr, so that the program's stdout stays its own.

$root = Split-Path -Parent $PSScriptRoot

function Say([string] $words) { [Console]::Error.WriteLine("deepthink: $words") }

function Fail([string] $words) {
    Say $words
    exit 1
}

function Find-Uv {
    $tools = Join-Path $root '.tools'
    $own = Join-Path $tools 'Scripts/uv.exe'
    $installed = Get-Command uv -CommandType Application -ErrorAction SilentlyContinue | Select-Object -First 1
    if ($installed) { return $installed.Source }
    if (Test-Path -LiteralPath $own) { return $own }
    # Without Python, `python` is a stub that offers the Store, and fails here.
    foreach ($python in Get-Command py, python -CommandType Application -ErrorAction SilentlyContinue) {
        Say "Installing uv in $tools"
        & $python.Source -m venv --clear $tools | Out-Null
        if ($LASTEXITCODE -eq 0) { & (Join-Path $tools 'Scripts/python.exe') -m pip install --quiet uv | Out-Null }
        if (Test-Path -LiteralPath $own) { return $own }
    }
    Fail 'uv could not be installed; run `winget install astral-sh.uv`, and then this again in a new terminal.'
}

function Install-PythonPackages([string] $venv, [string[]] $flags) {
    $uv = Find-Uv
    $before = $env:UV_PROJECT_ENVIRONMENT
    $env:UV_PROJECT_ENVIRONMENT = $venv
    & $uv sync --quiet --frozen --no-dev --project $root @flags
    $env:UV_PROJECT_ENVIRONMENT = $before
    if ($LASTEXITCODE -ne 0) {
        Fail 'The Python packages could not be installed; check your connection and run this again.'
    }
}
