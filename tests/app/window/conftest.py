from tests.app.window.driver import open_window, opened_outside, theme, window

__all__ = ["open_window", "opened_outside", "theme", "window"]
