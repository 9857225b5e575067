"""The environment that child processes get."""

import os
import re

# A list of what to pass, since no list of what to hide could name every key.
_HARMLESS = re.compile(
    r"PATH|HOME|USER|LOGNAME|TZ|LANG|LANGUAGE|LC_\w+|TMPDIR|TEMP|TMP|XDG_\w+|FONTCONFIG_\w+"
    r"|PYTHON(PATH|HOME|UTF8)|LD_LIBRARY_PATH|OPENBLAS_\w+|PLAYWRIGHT_BROWSERS_PATH"
    r"|(HTTP|HTTPS|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE"
    r"|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|USERPROFILE|(LOCAL)?APPDATA|PROGRAM(FILES.*|DATA)",
    re.IGNORECASE,
)


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if _HARMLESS.fullmatch(name)}
