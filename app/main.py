"""The `deepthink` command. With no arguments it opens the window, without loading the command line."""

import sys

from deepthink.engine import error_log
from deepthink.engine.errors import DeepthinkError


def main() -> None:
    error_log.install()
    if sys.argv[1:]:
        from deepthink.app.cli.commands import run

        sys.exit(run(sys.argv[1:]))

    from deepthink.app.window.launch import open_window

    try:
        sys.exit(open_window())
    except DeepthinkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
