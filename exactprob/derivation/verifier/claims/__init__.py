"""What the check of a proof needs beyond that of a calculation. It is given no engine."""
