"""Facts or quantities that are not linear, by real algebra."""
