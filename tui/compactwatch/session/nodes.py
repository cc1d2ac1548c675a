"""The step at which each record's id was read."""

from struct import Struct

_HASH, _ROW = Struct("<q"), Struct("<qi")
_BUCKETS = 8192


class Nodes:
    """New ids are in a dict, which is quick. Packed ones take a tenth of the room: 12 bytes each."""

    def __init__(self) -> None:
        self.new: dict[str, int] = {}
        self._buckets: dict[int, bytearray] = {}  # rows of a hash and a step, few enough to search

    def pack(self) -> None:
        for id, step in self.new.items():
            key = hash(id)
            if (bucket := self._buckets.get(key % _BUCKETS)) is None:
                bucket = self._buckets[key % _BUCKETS] = bytearray()
            bucket += _ROW.pack(key, step)
        self.new.clear()

    def step_of(self, id: str) -> int | None:
        """The latest, if the id was given twice."""
        if id in self.new or not self._buckets:
            return self.new.get(id)
        key = hash(id)
        bucket = self._buckets.get(key % _BUCKETS, b"")
        at = bucket.rfind(_HASH.pack(key))
        return None if at < 0 else int(_ROW.unpack_from(bucket, at)[1])
