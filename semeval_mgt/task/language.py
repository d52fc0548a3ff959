"""Which language a text is in."""

ENGLISH = "en"
SNIPPET_CHARACTERS = 200
# Varieties that the identifier sometimes prefers for informal or learners' English.
_READ_AS_ENGLISH = ("en", "pcm", "sco")


def language_of(text: str, size: int = SNIPPET_CHARACTERS) -> str:
    """An ISO 639 code, from `size` characters at the start, the middle and the end of the text."""
    import py3langid

    middle = len(text) // 2
    if len(text) > 3 * size:
        text = f"{text[:size]} {text[middle - size // 2 : middle + size // 2]} {text[-size:]}"
    language = str(py3langid.classify(text)[0])
    return ENGLISH if language in _READ_AS_ENGLISH else language
