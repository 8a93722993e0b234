"""Lists in JSON: finding the array of records, choosing a key for each rule, and reading them."""
