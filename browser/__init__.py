"""Chromium, driven as a person would drive it. Knows no model."""
