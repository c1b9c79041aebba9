"""The nodes: frozen data that says what was stated or asked."""
