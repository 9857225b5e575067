"""What was read, the spans cut from it, how they rank, and whether one supports a statement."""
