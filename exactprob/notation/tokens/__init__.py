"""Makes tokens of text. `passes` lists the steps in their order."""
