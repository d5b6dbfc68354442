"""Decodes content encodings in bounded pieces, so a decompression bomb is caught as it grows."""

import sys
import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

import brotli

from evident.evidence.errors import SiteFault

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPTED = "gzip, deflate, br, zstd"
_PIECE = 256 * 1024
_MOST_LAYERS = 2


class Decoder(NamedTuple):
    decode: Callable[[bytes], Iterator[bytes]]
    has_ended: Callable[[], bool]  # false while the stream's own end is still to come


def build_decoder(content_encoding: str, on_input: Callable[[int], None]) -> Decoder:
    """Returns a decoder for the encodings that the header names.

    `on_input` is given the size of each layer's input, because a large input may decode to nothing.
    """
    names = [name for name in content_encoding.lower().replace(",", " ").split() if name in _KNOWN]
    # Browsers pass a body through when they do not know its label, as in `Content-Encoding: utf-8`.
    layers = [_KNOWN[name]() for name in reversed(names[-_MOST_LAYERS:])]

    def through(remaining: list[Decoder], data: bytes) -> Iterator[bytes]:
        if not remaining:
            yield data
            return
        on_input(len(data))
        for piece in remaining[0].decode(data):
            yield from through(remaining[1:], piece)

    def decode(data: bytes) -> Iterator[bytes]:
        try:
            yield from through(layers, data)
        except (zlib.error, brotli.error, zstd.ZstdError):
            raise SiteFault(
                "bad_encoding",
                f"The response is not valid {content_encoding}.",
                "check the server's compression.",
            ) from None

    return Decoder(decode, lambda: all(layer.has_ended() for layer in layers))


def _zlib() -> Decoder:
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
    started = False

    def decode(data: bytes) -> Iterator[bytes]:
        nonlocal stream, started
        if data and not started:
            started = True
            if data[0] != 0x1F and data[0] & 0x0F != zlib.DEFLATED:
                stream = zlib.decompressobj(-zlib.MAX_WBITS)  # "deflate" sent without its header
        while not stream.eof and (piece := stream.decompress(data, _PIECE)):
            yield piece
            data = stream.unconsumed_tail

    return Decoder(decode, lambda: stream.eof)


def _brotli() -> Decoder:
    stream = brotli.Decompressor()

    def decode(data: bytes) -> Iterator[bytes]:
        while not stream.is_finished() and (
            piece := stream.process(data, output_buffer_limit=_PIECE)
        ):
            yield piece
            data = b""

    return Decoder(decode, stream.is_finished)


def _zstd() -> Decoder:
    stream = zstd.ZstdDecompressor()

    def decode(data: bytes) -> Iterator[bytes]:
        nonlocal stream
        while data or not (stream.eof or stream.needs_input):
            if stream.eof:
                stream = zstd.ZstdDecompressor()  # a body may hold several frames
            yield stream.decompress(data, _PIECE)
            data = stream.unused_data if stream.eof else b""

    return Decoder(decode, lambda: stream.eof)


_KNOWN = {"gzip": _zlib, "x-gzip": _zlib, "deflate": _zlib, "br": _brotli, "zstd": _zstd}
