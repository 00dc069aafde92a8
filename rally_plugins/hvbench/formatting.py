"""Text for messages and reports."""

from collections.abc import Collection


def sanitize_text(text: str) -> str:
    """Return untrusted `text` with a space for each character that a terminal would act on, except newlines."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)


def format_list(names: Collection[str], max_count: int = 6, separator: str = ", ") -> str:
    """Return the first `max_count` of `names`, and how many more there are."""
    text = separator.join(list(names)[:max_count])
    if len(names) > max_count:
        text += f" and {len(names) - max_count} more"
    return text


def format_count(count: int, noun: str) -> str:
    """Return `count` with the singular or plural of `noun`, such as `1 host` or `2 hosts`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
