"""Telling a noisy scan from a mesh whose bends are meant."""

import numpy as np

from npr_viewer.geometry.arrays import dot
from npr_viewer.geometry.topology import HalfEdgeMesh

NOISY, SHARPEST = np.radians(5), np.radians(60)  # a noisy scan's edges bend by between these angles
UNEVEN = np.radians(2)  # those of a cleaner scan bend by this, which still frays its bands of tone
ROUGH_SHARE = 0.25  # at least this share of its edges bend so inward, and as many outward
COARSE = 0.02  # a mesh with longer edges bends that much only because it has few faces
FEWEST_EDGES = 20_000  # for the same reason, a mesh with fewer edges is never a scan
SAMPLES = 4000  # edges, which give those shares to within about 1%
GOLDEN = 0.6180339887  # its multiples spread the samples evenly, and never in step with a grid of faces
SAME_BEND = 2e-5  # radians: where most bends repeat this exactly, they are a pattern, such as a knurl


def find_roughness(surface: HalfEdgeMesh, least_bend: float = NOISY) -> float:
    """The length of a noisy scan's edges, which is that of its bumps; 0 for any other mesh."""
    if surface.edges.shape[1] < FEWEST_EDGES:
        return 0.0
    places = np.arange(SAMPLES) * GOLDEN
    half_edges = surface.edges.take(
        ((places - np.floor(places)) * surface.edges.shape[1]).astype(np.intp), axis=1
    )
    left, right = surface.planes.take(half_edges // 3, axis=0)[..., :3]
    start, end = surface.points.take(surface.ends(half_edges[0]), axis=0)
    cosines, convex = dot(left, right), dot(np.cross(left, right), end - start) > 0
    bent = (cosines > np.cos(SHARPEST)) & (cosines < np.cos(least_bend))
    if np.bincount(convex[bent], minlength=2).min() < ROUGH_SHARE * len(bent):
        return 0.0
    regular = np.mean(np.diff(np.sort(np.arccos(cosines[bent]))) < SAME_BEND) > 0.5
    length = float(surface.lengths(half_edges[0, bent]).mean())
    return 0.0 if regular or length > COARSE else length
