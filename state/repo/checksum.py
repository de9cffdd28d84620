"""A short checksum that is quick to import. It detects accidents, not forgery."""

import zlib


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


def mail_prefix(recipient: str) -> str:
    """Opens the file name of each local message, so that a hook finds mail without reading any."""
    return f"{checksum(recipient.lower())}_"
