"""Working for named laws, densities and random parameters."""
