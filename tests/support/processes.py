"""Looking at processes that a test started."""

import psutil

from deepthink.browser import launch


def is_alive(pid):
    try:
        return launch.is_alive(psutil.Process(pid))
    except psutil.NoSuchProcess:
        return False
