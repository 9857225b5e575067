#!/usr/bin/env bash
# For a double click in the Finder of macOS.
exec "$(dirname "${BASH_SOURCE[0]}")/start.sh" "$@"
