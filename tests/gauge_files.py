"""Writes a field u[t][z][y][x][direction][3][3] in each format, apart from the readers under test."""

import struct
import zlib

import numpy as np


def extents_of(u):
    return u.shape[3::-1]


def dagger(m):
    return m.conj().swapaxes(-1, -2)


def shifted(u, mu, direction, by=1):
    return np.roll(u[..., mu, :, :], -by, 3 - direction)


def plaquette(u):
    loops = [
        u[..., m, :, :] @ shifted(u, n, m) @ dagger(u[..., n, :, :] @ shifted(u, m, n))
        for m in range(4)
        for n in range(m)
    ]
    return float(np.mean(np.trace(loops, axis1=-2, axis2=-1).real) / 3)


def rotated_sums(words):
    sums = [0, 0]
    for index, word in enumerate(words):
        for i, turn in enumerate((index % 29, index % 31)):
            sums[i] ^= (word << turn | word >> 32 - turn) & 0xFFFFFFFF
    return sums


def nersc(u, number, floating_point, rows=3, **changes):
    data = u[..., :rows, :].astype(number).tobytes()
    keys = {
        "DATATYPE": "4D_SU3_GAUGE" + "_3x3" * (rows == 3),
        "PLAQUETTE": f"{plaquette(u):.10f}",
        "CHECKSUM": f"{sum(np.frombuffer(data, number[0] + 'u4').tolist()) % 2**32:x}",
        **{f"DIMENSION_{d + 1}": extent for d, extent in enumerate(extents_of(u))},
        "FLOATING_POINT": floating_point,
        **changes,
    }
    return (
        "BEGIN_HEADER\n" + "".join(f"{key} = {value}\n" for key, value in keys.items() if value) + "END_HEADER\n"
    ).encode() + data


def milc(u, order):
    data = u.astype(order + "c8").tobytes()
    return (
        struct.pack(
            order + "5i64si2I", 20103, *extents_of(u), b"", 0, *rotated_sums(np.frombuffer(data, order + "u4").tolist())
        )
        + data
    )


def ildg(u, has_format):
    sums = rotated_sums([zlib.crc32(site.tobytes()) for site in u.astype(">c16").reshape(-1, 36)])
    records = {
        "scidac-private-file-xml": b"<f><dims>%d %d %d %d </dims></f>\0" % extents_of(u),
        "scidac-private-record-xml": b"<r><precision>D</precision></r>",
    }
    if has_format:
        records = {
            "ildg-format": b"<f><precision>64</precision><lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt></f>"
            % extents_of(u)
        }
    records["ildg-binary-data"] = u.astype(">c16").tobytes()
    records["scidac-checksum"] = b"<c><suma>%x</suma><sumb>%x</sumb></c>" % tuple(sums)
    return lime(records)


def lime(records):
    return b"".join(
        struct.pack(">IHHQ128s", 0x456789AB, 1, 0, len(data), name.encode()) + data + bytes(-len(data) % 8)
        for name, data in records.items()
    )
