// Page scripts for settle.
