"""The window while the user is elsewhere: the tray, news, the hotkey, the quick box and a second start."""
