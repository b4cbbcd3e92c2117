"""What someone without the key can make of a real datagram. noise.py sends it to the lab's job."""

from __future__ import annotations

import struct
from collections.abc import Iterator

# As in datagram.h, after the tag: identity, serial, index and stride.
TAG = 8
FIELDS = struct.Struct("<QQII")

ALL_ONES = (1 << 64) - 1

# More than a window, so that a forgery arrives before the real chunk.
FAR_AHEAD = 1000


def siphash(k0: int, k1: int, message: bytes) -> bytes:
    constants = struct.unpack(">4Q", b"somepseudorandomlygeneratedbytes")
    v = [key ^ constant for key, constant in zip((k0, k1, k0, k1), constants)]

    def rotate(word: int, bits: int) -> int:
        return (word << bits | word >> 64 - bits) & ALL_ONES

    def rounds(count: int) -> None:
        for a, b, bits in count * [(0, 1, 13), (2, 3, 16), (2, 1, 17), (0, 3, 21)]:
            v[a] = (v[a] + v[b]) & ALL_ONES
            v[b] = rotate(v[b], bits) ^ v[a]
            if b == 1:
                v[a] = rotate(v[a], 32)

    padded = message + bytes(7 - len(message) % 8) + bytes([len(message) % 256])
    for (word,) in struct.iter_unpack("<Q", padded):
        v[3] ^= word
        rounds(2)
        v[0] ^= word
    v[2] ^= 0xFF
    rounds(4)
    return struct.pack("<Q", v[0] ^ v[1] ^ v[2] ^ v[3])


def forgeries(datagram: bytes) -> Iterator[bytes]:
    identity, serial, index, stride = FIELDS.unpack_from(datagram, TAG)
    payload = datagram[TAG + FIELDS.size :]
    later_chunk = FIELDS.pack(identity, serial, index + FAR_AHEAD, stride) + payload
    later_transfer = FIELDS.pack(identity, serial + 1, index, stride) + payload
    other_data = datagram[TAG:-1] + bytes([datagram[-1] ^ 1])

    for message in later_chunk, later_transfer, other_data:
        yield datagram[:TAG] + message
    # The keys that a group would have if its own were never set, never drawn, or on the wire.
    for guess in 0, ALL_ONES, identity:
        yield siphash(guess, guess, later_transfer) + later_transfer
