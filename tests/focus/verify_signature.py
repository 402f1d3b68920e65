"""Prints the state of each slice's signature in a Mach-O file. It shares no code with the signer."""

import hashlib
import struct
import sys
from pathlib import Path

LC_CODE_SIGNATURE = 0x1D


def images(data: bytes) -> list[bytes]:
    magic, count = struct.unpack_from(">2I", data)
    if magic != 0xCAFEBABE:
        return [data]
    return [data[start : start + size] for _, _, start, size, _ in struct.iter_unpack(">5I", data[8 : 8 + 20 * count])]


def state(image: bytes) -> str:
    cursor = 32
    for _ in range(struct.unpack_from("<I", image, 16)[0]):
        kind, size, first_field = struct.unpack_from("<3I", image, cursor)
        if kind == LC_CODE_SIGNATURE:
            return pages_state(image[:first_field], image[image.index(b"\xfa\xde\x0c\x02", first_field) :])
        cursor += size
    return "unsigned"


def pages_state(code: bytes, directory: bytes) -> str:
    (table,) = struct.unpack_from(">I", directory, 16)
    page = 2 ** directory[39]
    hashes = b"".join(hashlib.sha256(code[at : at + page]).digest() for at in range(0, len(code), page))
    return "valid" if directory[table:].startswith(hashes) else "invalid"


if __name__ == "__main__":
    print(*(state(image) for image in images(Path(sys.argv[1]).read_bytes())))
