"""The stated laws as a network, and the joint law that they determine."""
