"""Text in other languages, where the judge can see that words recur but not what they mean."""

import re

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_SCRIPTS = {
    "japanese": "\u3040-\u30ff",
    "korean": "\uac00-\ud7af",
    "chinese": "\u3400-\u9fff",
    "other": "\u0370-\u1dff",
}
_COMMON = {
    "english": "the and of to is are not with for never always don't must that this before any was it be",
    "german": "der die das und nicht ist sind nie niemals immer mit für ein eine keine kein werden wird nur "
    "auf zu von bitte ohne im dem den vor bei nach muss müssen",
    "french": "le la les et des est pas ne jamais toujours une dans pour avec sans du sur avant doit être aux",
    "spanish": "el la los las y que es nunca siempre una para con sin del por antes debe de en se",
    "portuguese": "não nunca sempre uma para com sem os que em antes deve de são da na ao",
    "italian": "il non mai sempre una per con senza che di della gli prima deve sono nel è",
    "dutch": "het een niet nooit altijd geen van voor met zonder zijn wordt moet naar en de op",
    "polish": "nie nigdy zawsze się jest bez przed oraz dla na w z",
    "swedish": "och inte aldrig alltid att är för utan ska på som ikke og",
    "turkish": "ve bir asla için bu ile zaman önce değil",
    "indonesian": "jangan selalu yang dan tidak untuk dengan sebelum harus",
}
_WORDS = {name: frozenset(words.split()) for name, words in _COMMON.items()}
_SAMPLE = 20_000


def language(text: str) -> str:
    """A guess from script and common words; English when nothing points elsewhere."""
    text = re.sub(r"`[^`\n]{0,200}`", " ", text[:_SAMPLE]).lower()
    if not text.isascii():
        latin = len(re.findall("[a-z]", text))
        for name, letters in _SCRIPTS.items():
            if len(re.findall(f"[{letters}]", text)) * 12 > latin:
                return name
    words = [word.strip('.,:;"') for word in text[:3000].split()]
    counts = {name: sum(map(common.__contains__, words)) for name, common in _WORDS.items()}
    best = max(counts, key=counts.__getitem__)
    accented = sum(not word.isascii() and word.isalpha() for word in words)
    if best == "english" and accented > max(counts[best], len(words) // 8):
        return "other"
    return best


def fragments(text: str) -> set[str]:
    """Word beginnings, and character pairs of unspaced scripts: they recur whatever the inflection."""
    lower = text.lower()
    runs = re.findall(f"[{_UNSPACED}]+", re.sub("[\u3040-\u309f]", " ", lower))
    pairs = {run[at : at + 2] for run in runs for at in range(max(1, len(run) - 1))}
    words = re.findall(f"[^\\W{_UNSPACED}]{{3,}}", lower)
    return pairs | {word[:5] for word in words if not any(word in common for common in _WORDS.values())}
