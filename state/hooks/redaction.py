"""Keep secrets out of a run's logs. Most calls cannot hold one, and skip the slow import."""

_HINTS = ("secret", "token", "pass", "pwd", "key", "credential", "auth", "://", "curl", "sk-")
_SHORTEST_TOKEN = 16


def redacted(text: str) -> str:
    folded = text.lower()
    long_words = (word for word in text.replace("/", " ").split() if len(word) >= _SHORTEST_TOKEN)
    is_mixed = any(not word.islower() or any(map(str.isdigit, word)) for word in long_words)
    if not is_mixed and not any(hint in folded for hint in _HINTS):
        return text
    from ctx_tui.state.repo.secrets import find_secrets, without

    return without(text, find_secrets(text))
