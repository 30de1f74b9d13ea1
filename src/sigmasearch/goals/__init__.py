"""Ask and tell: the five goals, and when to stop."""
