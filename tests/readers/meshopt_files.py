"""Known values, as meshoptimizer 1.3 encodes them. The streams are deflated, and in base 64."""

import base64
import zlib

import numpy as np
from readers.model_files import Gltf

# Two blocks, whose columns call for every number of bits and every kind of difference.
ROWS = np.array(
    [
        [(n * n >> 7) & 255, n * 90, (n * 5 & 7) << 7, n * 2654435761 % 2**32 if n > 250 else 7]
        for n in range(261)
    ],
    "<u4",
)
INDICES = [
    *([n, n + 1 + n % 2, n + 2 - n % 2] for n in range(40)),
    *([n * 997, 5, n * n + 9] for n in range(12)),
    *([0, 1, 2], [2, 1, 3], [4, 2, 5], [5, 2, 90], [90, 2, 91], [91, 2, 89]),
]
FILTERED = {
    "OCTAHEDRAL": ("<i2", [[0.6, 0, -0.8, 1], [-0.48, 0.6, 0.64, -1]]),
    "QUATERNION": ("<i2", [[0.6, 0, 0.8, 0], [-0.1, 0.7, -0.1, -0.7]]),
    "COLOR": ("<u2", [[1, 0.5, 0, 1], [0.2, 0.4, 0.6, 0.5]]),
}
_STREAMS = {
    "version 0": (
        "eNpbELpy1SoGBoaGhiaOjo6ORV1dXatA4BWLk5KTipITBLioOLmAIAKkgKCbSwoEpLmlpIEgArSBYEZaGwR0ZLR1gCAIMCCB"
        "/0DAsGVkg1AgYOJQaOJoAhIKMKIDRijBpPDJo4Tn/5ENQKmXRUQ4WWQAMVISd2BgYP7/fS4QwDgLvnz68gXGOZFXkFcA4zgc"
        "PnzwMFNHRwNMM+P/AwyQ/MHYhBAAe5OxHKiFhQUqBDJ/LpgFMvwTmAUyOQ/MOgwylwEPYAdiAHJGQ34="
    ),
    "version 1": (
        "eNpbuHL1MoaQlatWMQgwNTRxdHR0LOrq6loFAq9YnJScVJScIMBFxckFBBEgBQTdXFIgIM0tJQ0EEaANBDPS2iCgI6OtAwRB"
        "gGHLyAag0GUtNR1QyMDA4MDw4/tcIIAwF3z59OULhHkiryCvAMJ0OHz44OHVq9f95wABsOuZWdlZmUH65oJ0fAKpzTsMUsaA"
        "BthBBKMQAwCuwTYP"
    ),
    "TRIANGLES": (
        "eNp7+EGAgSj4Hwn8E/gnLyf/n4GLQ38H/1Z+/wb5n3L5R/R26vW32H21XX/Ad63v+R8xD2Per8mZmPP/TvXRmg5G/Y5uxqdd"
        "jP4bZjF2zmLMv7KSceVKRgYFf2aGsvaw9IqVbamdGTMYMxkYAPigNx8="
    ),
    "INDICES": (
        "eNq7yMDCwsTBRH+SUVTwiyy/6BR5YcUp8vKmU+SNA6fI+5dOkS8+tJPx503GeYyLbzD2/GS8zPjrG+PCGUx9TKenMm3ZznSZ"
        "adIWppPXmOYxX77EJMTCwsDEwcLGw8A1n5GRgZWRgZ0BCAB3vx7H"
    ),
    "OCTAHEDRAL": "eNpbwGjAwMBQDCaFwWQBmGRmYADTLIwKDLjBf/ZJLP/Z/9cDALENBtQ=",
    "QUATERNION": "eNpbwGjAwMDgCCaZweQsMCmNIi7AgBecZGNg+McOAMDpBOk=",
    "COLOR": "eNpbwGjAwMBwjlEASIKZyWBSFMhTgAmxMuAA/9n/swNJfgC4oAX8",
    "points": "eNpbwMRQYHCgwIABBJhYWNiBCMxmZOBhYOBgwA7YGBj+M0DwPwC8ygXa",
    "faces": ("eNp7+J9fQOA/Hz/ffKZn/P84/nH+k/yn+Z+DkZHtPxsTEycDw3X2RjmGsvaw9IqVbamdGTMYMxkYABWbEnI="),
}


def stream(name):
    return zlib.decompress(base64.b64decode(_STREAMS[name]))


def packed_block(extension="EXT_meshopt_compression"):
    """The block's views point into a buffer that has no data, as gltfpack writes them."""
    gltf = Gltf()
    gltf.json["buffers"].append({"byteLength": 264, "extensions": {extension: {"fallback": True}}})
    gltf.json["extensionsRequired"] = [extension]
    ways = {
        "points": {"mode": "ATTRIBUTES", "count": 12, "byteStride": 12, "filter": "EXPONENTIAL"},
        "faces": {"mode": "TRIANGLES", "count": 60, "byteStride": 2},
    }
    gltf.data = b""
    for number, (name, way) in enumerate(ways.items()):
        gltf.view(stream(name), **way)
        gltf.json["bufferViews"][number] |= {
            "buffer": 1,
            "extensions": {extension: gltf.json["bufferViews"].pop()},
        }
    return gltf
