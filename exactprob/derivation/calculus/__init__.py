"""Works out one sum or integral line by line, as a textbook does."""
