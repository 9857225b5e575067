// Page scripts for fields.
