"""The review page and the JSON API behind it. `server.serve` starts both."""
