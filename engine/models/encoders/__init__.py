"""The small models that embed, rerank and check entailment."""

from deepthink.engine.models.encoders.encoders import Encoders, EncoderStatus

__all__ = ["EncoderStatus", "Encoders"]
