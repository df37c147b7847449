"""The shared database: any number of servers, kept in step by row locks."""
