"""Questions about causes, put as questions that the other methods answer."""
