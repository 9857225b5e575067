"""Finding values on a page with no model."""

from deepthink.agent.browsing.extraction.fields import Wanted, extract
from deepthink.agent.browsing.extraction.labels import costs_in
from deepthink.agent.browsing.extraction.layout import Cut

__all__ = ["Cut", "Wanted", "costs_in", "extract"]
