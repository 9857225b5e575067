"""The Schedule pane: what runs while the user is away."""
