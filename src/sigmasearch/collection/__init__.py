"""Items, their links and their features."""
