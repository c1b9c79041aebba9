"""Working for repeated trials, urns and chains."""
