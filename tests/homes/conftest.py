from tests.app.window.driver import open_window, theme

__all__ = ["open_window", "theme"]
