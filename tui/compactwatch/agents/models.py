"""Context windows by model name. The first pattern that matches wins."""

import re

_WINDOWS = (
    (r"\[1m\]", 1_000_000),
    (r"(opus-4[-.][78]|(opus|sonnet|haiku|fable)-5)(?!\d)", 1_000_000),
    (r"claude-(3|(opus|sonnet|haiku)-4|4)|^(opus|sonnet|haiku)-4", 200_000),
    (r"gemini-(1\.5|[23])", 1_048_576),
    (r"gpt-4\.1", 1_047_576),
    (r"gpt-5(\.[123])?($|-(mini|nano|codex|20))", 400_000),
    (r"gpt-4o|gpt-4-turbo", 128_000),
    (r"(^|/)o(1|3|4-mini|3-mini)($|-20|-pro)", 200_000),
)


def window(model: str) -> int | None:
    return next((size for pattern, size in _WINDOWS if re.search(pattern, model.lower())), None)
