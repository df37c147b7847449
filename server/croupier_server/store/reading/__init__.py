"""Reading what has been committed: things, pages of their events, the feed, and live watches."""
