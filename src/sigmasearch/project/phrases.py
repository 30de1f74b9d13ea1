def counted(count: int, noun: str) -> str:
    """For example "1 item" and "1,200 items"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
