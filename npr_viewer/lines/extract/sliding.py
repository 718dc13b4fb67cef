"""The soft lines of form, which slide over a surface as the eye moves.

A *suggestive contour* is where a silhouette would appear if the eye moved a little (DeCarlo et al. 2003). An
*apparent ridge* is where the normal turns fastest across the picture (Judd, Durand and Adelson 2007).
shaders/lines/suggestive.glsl finds the same lines for pictures. Lengths are in grains (see proxy.py).
"""

from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array, dot
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.curvature import applied, change_along, diffused
from npr_viewer.geometry.isolines import Isolines, isolines
from npr_viewer.lines.extract.crests import crests
from npr_viewer.lines.extract.extrema import extrema, faces_with
from npr_viewer.lines.extract.proxy import clutter, on_edges, proxy_surface, strongest_near, unrest
from npr_viewer.lines.pressure import MEAN_STRENGTH, clear_of_silhouette
from npr_viewer.scene.batch import Batch

CLAIM = 1.2  # about how far sliding lines keep from a crest or a crease
CLUTTERED = 0.0007  # the `clutter` from which they must be stronger in proportion

FAINT_RISE = 0.002  # the rise of the radial curvature that has a strength of 1
HEAD_ON = 0.95  # where NoV is above this, suggestive contours swim about as the eye moves
NEAR_SOFTENING, MOST_NEARNESS = 0.1, 3  # these keep their weight finite at a silhouette, where NoV is 0
UNLIMITED = 1e30  # finite, so that a gain of 0 leaves 0

FAINT_RIDGE = 0.036  # the apparent curvature that has a strength of 1
WIDEST_RIDGE = 3.0  # a bend whose curvature falls off over a greater distance counts for less
FORESHORTENING = 0.85  # of the true foreshortening; all of it would make every bump near a silhouette a ridge
RIDGE_REACH = 1.5  # a ridge whose surface turns away within this distance would double the silhouette


class Field(NamedTuple):
    """What the lines are found from, at each vertex of a proxy."""

    points: Array
    normals: Array
    shapes: Array
    changes: Array
    grains: Array
    gains: Array  # what strengths are multiplied by, besides `unclaimed`


class Found(NamedTuple):
    lines: Isolines
    strengths: Array  # at each vertex
    limits: Array  # (n,): the most that a segment's face allows it, before the `gains`


@cached
def sliding_field(batch: Batch, angle: float) -> Field:
    surface = proxy_surface(batch, angle)[0]
    # Broad forms are what these lines are for, so only what changes within a grain counts as clutter.
    ripples = surface.changes - diffused(surface.changes, surface.heat, 1)
    damping = np.hypot(1, clutter(surface, np.arange(len(ripples)), unrest(ripples)) / CLUTTERED)
    samples = surface.samples
    return Field(
        samples.points, samples.normals, surface.shapes, surface.changes, samples.grains, 1 / damping
    )


@cached
def unclaimed(batch: Batch, angle: float) -> Array:
    """At each vertex of the proxy, the share of its strength that crests and creases leave a sliding line."""
    (surface, of_point), fixed = proxy_surface(batch, angle), crests(batch, angle)
    edges, sure = on_edges(batch, angle), np.clip(fixed.means / MEAN_STRENGTH - 0.5, 0, 1)
    claimed, claims = of_point[np.append(fixed.source[:, 0], edges)], np.append(sure, np.ones(len(edges)))
    return np.maximum(1 - 2 * strongest_near(surface, claimed, claims, CLAIM), 0)


def _radial(field: Field, views: Array) -> tuple[Array, Array, Array]:
    """NoV, the sine of the same angle, and the unit vector along the surface toward the eye."""
    n_dot_v = dot(field.normals, views)
    sine = np.sqrt(np.maximum(1 - n_dot_v**2, 1e-6))
    return n_dot_v, sine, (views - n_dot_v[:, None] * field.normals) / sine[:, None]


def suggestive_contours(field: Field, faces: Array, views: Array) -> Found:
    """Where the radial curvature is zero, and rises toward the eye. The strength is that rise, weighted by
    how near the surface is to being a silhouette."""
    n_dot_v, sine, toward = _radial(field, views)
    turn, slant = applied(field.shapes, toward), np.abs(n_dot_v)
    rise = dot(change_along(field.changes, toward), toward) - 2 * dot(turn, turn) * n_dot_v / sine
    nearness = np.clip((HEAD_ON - slant) / (slant + NEAR_SOFTENING), 0, MOST_NEARNESS)
    strengths = np.sign(n_dot_v) * rise * np.sqrt(nearness) * field.gains / FAINT_RISE
    rows = faces_with(faces, strengths > 1)
    lines = isolines(faces[rows], dot(turn, toward))
    return Found(lines.among(rows), strengths, np.full(len(lines.faces), UNLIMITED))


def apparent_ridges(field: Field, faces: Array, views: Array) -> Found:
    """The peaks of the apparent curvature, which is the shape operator's greatest stretch of a step of unit
    length in the picture. Only convex ones are drawn, as suggestive contours mark the hollows."""
    n_dot_v, sine, toward = _radial(field, views)
    across = np.cross(field.normals, toward)
    toward /= np.sqrt(1 - FORESHORTENING * sine**2)[:, None]
    a, b = applied(field.shapes, toward), applied(field.shapes, across)
    total, split = dot(a, a) + dot(b, b), (dot(a, a) - dot(b, b), 2 * dot(a, b))
    angle, spread = np.arctan2(split[1], split[0])[:, None] / 2, np.sqrt(split[0] ** 2 + split[1] ** 2)
    axes = np.cos(angle) * toward + np.sin(angle) * across
    bends, lesser = np.sqrt((total + spread) / 2), np.sqrt(np.maximum(total - spread, 0) / 2)
    turn = applied(field.shapes, axes)
    convex = np.sign(dot(axes, turn) * n_dot_v)
    # Along its axis, the apparent curvature changes with the shape operator, and with the foreshortening.
    rates = dot(change_along(field.changes, axes), turn) / np.maximum(bends, 1e-9)
    rates -= FORESHORTENING * bends * dot(axes, views) * dot(axes, turn) * n_dot_v
    away = applied(field.shapes, views)
    turning = clear_of_silhouette(np.maximum(np.abs(n_dot_v) - RIDGE_REACH * np.sqrt(dot(away, away)), 0))
    strengths = convex * (bends - lesser / 2) * turning * field.gains / FAINT_RIDGE
    rows = faces_with(faces, strengths > 1)
    lines, peaks = extrema(field.points / field.grains[:, None], faces[rows], convex * rates, axes)
    return Found(lines.among(rows), strengths, -peaks * WIDEST_RIDGE**2 / FAINT_RIDGE)
