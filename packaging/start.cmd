@rem For a double click, and for a computer on which scripts are turned off, as they are at first.
@powershell -NoProfile -ExecutionPolicy Bypass -File "%~dp0start.ps1" %*
