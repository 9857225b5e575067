"""What stands between pages and the network: the proxy decides where, and the gate decides what."""
