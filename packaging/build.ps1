# For Windows: makes dist\deepthink, which needs no Python, and a .zip of it.
. (Join-Path $PSScriptRoot 'setup.ps1')

$venv = Join-Path $root 'build/venv'
Say "Installing the locked Python packages in $venv"
# setuptools would put the files of an earlier build into the wheel.
Remove-Item -LiteralPath (Join-Path $root 'build/lib') -Recurse -Force -ErrorAction SilentlyContinue
Install-PythonPackages $venv @('--group=build', '--all-extras', '--no-editable', '--reinstall-package=deepthink-desktop')
& (Join-Path $venv 'Scripts/python.exe') (Join-Path $root 'packaging/freeze/build.py')
exit $LASTEXITCODE
