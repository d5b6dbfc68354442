"""Writes small PDFs for tests."""

import zlib

_ENCRYPTION = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"


def pdf(*pages: list[str], encrypted: bool = False) -> bytes:
    """Each page is a list of lines. A line that starts with "# " is in larger type."""
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    kids = []
    for lines in pages:
        drawn = "".join(
            f"BT /F {18 if line.startswith('# ') else 11} Tf 72 {720 - 40 * number} Td ({line.removeprefix('# ')}) Tj ET\n"
            for number, line in enumerate(lines)
        )
        objects.append(f"<< /Length {len(drawn)} >>\nstream\n{drawn}endstream")
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects)} 0 R /Resources << /Font << /F 3 0 R >> >> >>"
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<< /Type /Pages /Kids [{' '.join(kids)}] /Count {len(kids)} >>"
    return _assemble(objects + [_ENCRYPTION] * encrypted, encrypted=encrypted)


def expanding_pdf(mebibytes: int) -> bytes:
    """Its one page says “Anvils”, and expands to this size."""
    return _repeat_page(mebibytes, pages=1)


def slow_pdf() -> bytes:
    """Each of its pages needs little memory, and together they take many seconds to parse."""
    return _repeat_page(60, pages=100)


def _repeat_page(mebibytes: int, pages: int) -> bytes:
    packer = zlib.compressobj()  # After a full flush, the same input gives the same block.
    first, block = (
        packer.compress(data) + packer.flush(zlib.Z_FULL_FLUSH)
        for data in (b"BT /F 11 Tf 72 720 Td (Anvils) Tj ET", b" " * 2**20)
    )
    packed = (first + block * mebibytes).decode("latin-1")
    kids = " ".join(f"{5 + number} 0 R" for number in range(pages))
    page = "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F 3 0 R >> >> >>"
    return _assemble(
        [
            "<< /Type /Catalog /Pages 2 0 R >>",
            f"<< /Type /Pages /Kids [{kids}] /Count {pages} >>",
            "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
            f"<< /Length {len(packed)} /Filter /FlateDecode >>\nstream\n{packed}\nendstream",
            *[page] * pages,
        ]
    )


def _assemble(objects: list[str], *, encrypted: bool = False) -> bytes:
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, start=1):
        offsets.append(len(body))
        body += f"{number} 0 obj\n{content}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    locked = f"/Encrypt {len(objects)} 0 R /ID [<00> <00>]" if encrypted else ""
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {locked} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{table}{trailer}".encode(
        "latin-1"
    )
