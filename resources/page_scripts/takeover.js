// Page scripts for takeover.
