"""The `deepthink` command. With no arguments it opens the window, without loading the command line."""

import sys


def main() -> None:
    if sys.argv[1:]:
        from deepthink.app.cli.commands import run

        sys.exit(run(sys.argv[1:]))

    from deepthink.app.window.launch import open_window

    sys.exit(open_window())


if __name__ == "__main__":
    main()
