"""The stated processes: what they require, and which are independent of which."""
