"""Getting models from a hub, a mirror or a folder into the cache."""

from deepthink.engine.models.hub.hub import Hub
from deepthink.engine.models.hub.shelves import NotOnHub

__all__ = ["Hub", "NotOnHub"]
