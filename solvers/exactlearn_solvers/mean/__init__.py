"""The least weighted total of queries, in games where each item has one reply to a query."""
