# For Windows: installs what is missing, then runs deepthink with these arguments. Edge is the browser.
. (Join-Path $PSScriptRoot 'setup.ps1')

$venv = Join-Path $root '.venv'
$program = Join-Path $venv 'Scripts/deepthink.exe'
if (-not (Test-Path -LiteralPath $program)) { Say "Installing the locked Python packages in $venv" }
Install-PythonPackages $venv @('--inexact')
& $program @args
exit $LASTEXITCODE
