"""Stubs for part of morphpose._core."""

from morphpose._arrays import U8

def decode_tga(content: bytes, /) -> U8: ...
