"""A detail: a circle on the view, and what is within it drawn again, larger."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from scipy import ndimage

from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.notes.lettering import Letterer, circle
from npr_viewer.notes.marks import note_point
from npr_viewer.notes.part_map import PartMap
from npr_viewer.notes.placed import Placed
from npr_viewer.notes.points import model_of, world_vertices
from npr_viewer.page.moving import moved_layers
from npr_viewer.page.page import Fill, Item, Layer, Raster, Strokes
from npr_viewer.scene.selection import selected_nodes
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.notes import Note
from npr_viewer.settings.tree import DEFAULTS

LayersOf = Callable[[Staging], list[Layer]]

AROUND_PART = 1.25  # a circle's radius, as a multiple of that of the part that it holds
AROUND_POINT = 0.16  # and as a share of the model's radius
SMALLEST_CIRCLE = 1.2  # in letter heights
SMALLEST_INSET, LARGEST_INSET = 0.1, 0.24  # its radius, as a share of the picture's shorter side
MOST_PLACES = 500  # that are tried for an inset, so that the line to it crosses no other note
INSET_GAP = 1.2  # around an inset, in letter heights
RING_DASH = (1.1, 0.55)
RING_WEIGHT = 1.4


class Circle(NamedTuple):
    centre: Array  # in pixels
    radius: float


def circle_of(note: Note, staging: Staging, grid: PartMap) -> Circle | None:
    """A detail's circle, or None if it is behind the eye. Of namesakes, the most visible part is circled."""
    camera, model = staging.camera, model_of(staging)
    if note.at:
        world = note_point(staging, note.part, note.at)[None]
    else:
        node = max(selected_nodes(model, note.part), key=lambda x: np.isin(grid.parts, x.parts).sum())
        world = np.vstack([world_vertices(staging, part) for part in node.parts])
    if camera.depths(world).min() <= 0:
        return None
    pixels, scale = camera.project(world)[:, :2], float(camera.scale_at(world[0]))
    centre = bounds(pixels).mean(axis=0)
    if note.radius:
        radius = note.radius * model.instances.file_unit * scale
    elif note.at:
        radius = AROUND_POINT * model.instances.radius * scale
    else:
        radius = AROUND_PART * float(np.linalg.norm(pixels - centre, axis=1).max())
    return Circle(centre, float(np.clip(radius, SMALLEST_CIRCLE * grid.letter, grid.size.max())))


def ring_items(ring: Circle, pen: Letterer) -> list[Item]:
    """Dashed, so that it cannot be taken for an edge. A whole number of dashes go round."""
    turn = 2 * np.pi * ring.radius / pen.letter
    on, off = np.multiply(RING_DASH, turn / max(round(turn / sum(RING_DASH)), 6) / sum(RING_DASH)).tolist()
    return pen.stroke(circle(*ring), weight=RING_WEIGHT, dash=(on, off))


def enlarged(staging: Staging, ring: Circle, radius: float, margin: float = 2) -> Staging:
    """A square picture, in whose middle the circle has this radius. Lines and marks keep their widths."""
    camera, settings, side = staging.camera, staging.settings, int(2 * np.ceil(radius + margin))
    centred = camera.panned(*(np.array(camera.size) / 2 - ring.centre))
    settings = replace(
        settings,
        outline=replace(settings.outline, width=staging.line_width),
        tone=settings.tone.scaled(min(camera.size) / side),
        background=replace(settings.background, grid=0),
        paper=DEFAULTS.paper,
    )
    camera = replace(centred, size=(side, side), scale=camera.scale * radius / ring.radius)
    return replace(staging, camera=camera, settings=settings)


def inset(
    index: int,
    note: Note,
    ring: Circle,
    staging: Staging,
    grid: PartMap,
    pen: Letterer,
    draw: LayersOf | None,
    fixed: Circle | None = None,
) -> tuple[Placed, list[Layer], list[Item], Array]:
    """Where there is most room, with its picture, what is drawn over that, and the line from its circle."""
    lines = pen.lines_of(note.text or "", 2 * LARGEST_INSET * grid.size.min())
    below = 2 * pen.half(lines)[1] + 0.4 * pen.letter if lines else 0
    centre, radius = fixed or _roomiest(grid, ring, note.enlarge, below)
    if note.offset is not None and not fixed:
        centre = ring.centre + np.multiply(note.offset, (1, -1)) * pen.letter
    centre = np.minimum(np.maximum(centre, radius + pen.width), grid.size - radius - (pen.width, below))
    layers = [Layer("detail-paper", (Fill(Polylines.of([circle(centre, radius)]), pen.paper),))]
    if draw:
        close = enlarged(staging, ring, radius)
        corner = np.round(centre - np.array(close.camera.size) / 2)  # its pixels lie on the picture's
        own = moved_layers(within(draw(close), Circle(centre - corner, radius)), corner)
        layers += [Layer(f"detail-{layer.name}", layer.items) for layer in own]
    apart = float(np.linalg.norm(centre - ring.centre))
    way = (centre - ring.centre) / max(apart, 1e-9)
    links = [np.array([ring.centre + ring.radius * way, centre - radius * way])] * bool(
        apart > radius + ring.radius
    )
    items = [*pen.stroke(*links), *pen.stroke(circle(centre, radius), weight=RING_WEIGHT)]
    grid.written |= grid.apart(centre) < radius + pen.width
    if lines:
        middle = centre + np.array([0, radius + below - pen.half(lines)[1]])
        items += pen.text(lines, middle)
        grid.write_box(middle + np.outer((-1, 1), pen.half(lines)))
    placed = Placed(index, note, note.text or "", np.array([centre - radius, centre + radius]), ring.centre)
    return placed, layers, items, np.reshape(links, (-1, 2, 2))


def _roomiest(grid: PartMap, ring: Circle, enlarge: float | None, below: float) -> Circle:
    """The nearest place at which the inset is as large as it can be. `below` pixels under it stay free."""
    apart = grid.apart(ring.centre)
    taken = grid.drawn | grid.written | (apart < ring.radius)
    taken[[0, -1]] = taken[:, [0, -1]] = True
    room = ndimage.distance_transform_edt(~taken) * grid.pitch - INSET_GAP * grid.letter - below / 2
    least, most = SMALLEST_INSET * grid.size.min(), LARGEST_INSET * grid.size.min()
    radius = enlarge * ring.radius if enlarge else float(np.clip(room.max(), least, most))
    radius = max(min(radius, (grid.size.min() - below) / 2 - grid.letter / 4), 1)
    fits = room >= min(radius, room.max())
    places = grid.centres[fits][np.argsort(apart[fits], kind="stable")] - (0, below / 2)
    places = places[:: len(places) // MOST_PLACES + 1]
    links = ring.centre + np.linspace(0, 1, 200)[:, None, None] * (places - ring.centre)
    return Circle(places[grid.written[grid.cells(links)].sum(axis=0).argmin()], radius)


def within(layers: list[Layer], ring: Circle) -> list[Layer]:
    """Cut to a circle, so that a plotter or a DXF file needs no clipping path."""
    disc = shapely.Polygon(circle(*ring))

    def cut(item: Item) -> Item:
        match item:
            case Strokes(lines):
                return replace(
                    item, lines=Polylines.of(x for line in lines for x in _pieces(line, ring, disc))
                )
            case Fill(rings):
                return replace(item, rings=Polylines.of(x for line in rings for x in _pressed(line, ring)))
            case Raster(pixels, x, y, width, height):
                rows, columns = (np.arange(0.5, side) / side for side in pixels.shape[:2])
                apart = np.hypot(
                    x + columns * width - ring.centre[0], y + rows[:, None] * height - ring.centre[1]
                )
                pixels = pixels.copy()
                pixels[..., 3] = pixels[..., 3] * (ring.radius + 0.5 - apart).clip(0, 1)
                return replace(item, pixels=pixels)
        return item

    return [Layer(layer.name, tuple(map(cut, layer.items))) for layer in layers]


def _pieces(line: Array, ring: Circle, disc: shapely.Polygon) -> list[Array]:
    if (np.linalg.norm(line - ring.centre, axis=1) < ring.radius).all():
        return [line]
    if len(line) < 2:
        return []
    inside = shapely.line_merge(shapely.LineString(line) & disc, directed=True)
    return [shapely.get_coordinates(piece) for piece in shapely.get_parts(inside) if piece.length]


def _pressed(line: Array, ring: Circle) -> list[Array]:
    """Clip a closed line by projecting its outer points onto the circle. Winding numbers inside are kept."""
    if (np.linalg.norm(line - ring.centre, axis=1) < ring.radius).all():
        return [line]
    if len(line) < 3 or not np.ptp(line, axis=0).any():
        return []
    points = shapely.get_coordinates(shapely.LineString(line).segmentize(ring.radius / 100)) - ring.centre
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True) / ring.radius, 1)
    return [shapely.get_coordinates(shapely.LineString(points + ring.centre).simplify(0.05, False))]
