"""A short checksum that is quick to import. It detects accidents, not forgery."""

import zlib


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"
