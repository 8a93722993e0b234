"""Finding the records of a page: clustering its subtrees, and ranking the clusters."""
