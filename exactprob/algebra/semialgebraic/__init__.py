"""Sets of real points given by the signs of polynomials."""
