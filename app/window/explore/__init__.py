"""The Explore pane: ask for an exploration, watch it, steer it, take over."""
