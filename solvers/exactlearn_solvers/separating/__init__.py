"""The fewest queries, fixed in advance, that separate every pair of items: a minimum hitting set."""
