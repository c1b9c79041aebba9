"""Working for a question: rules, the planner that chooses them, and a separate verifier."""
