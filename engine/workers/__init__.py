"""Child processes for whatever can block, hog or hang."""
