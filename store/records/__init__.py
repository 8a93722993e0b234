"""Pure logic: which record is which from one crawl to the next, and when one is gone."""
