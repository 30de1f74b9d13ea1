"""The JSON API. Ids travel in bodies and queries, never in paths, since they may hold any character."""
