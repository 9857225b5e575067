"""What every job stands on."""
