"""The work in numpy that a scene's first frame needs. The window has it done on another thread."""

from typing import NamedTuple

from npr_viewer.gl.core.materials import decode_images
from npr_viewer.lines.extract.outlined import outlined
from npr_viewer.scene.materials import MaterialUse, material_use
from npr_viewer.scene.scene import Scene
from npr_viewer.settings.tree import Settings


class TableKey(NamedTuple):
    """The settings that decide which images and line tables a scene needs."""

    crease_angle: float
    materials: MaterialUse
    texture_contrast: float  # 0 where textures get no lines
    edges: bool
    muted: bool  # whether small features lose their rings
    intersections: bool
    shade: bool
    crests: bool
    suggestive: bool
    stripes: bool


def table_key(settings: Settings) -> TableKey:
    lines, outline = settings.lines, settings.outline
    graded = outline.is_graded or (
        outline.mode == "hull" and settings.camera.is_free
    )  # see scene/lighting/outdoors.py
    lined = outline.mode == "lines" or graded or bool(settings.model.highlight)
    intersections, shade = (lined and pen.weight > 0 for pen in (lines.intersection, lines.shade))
    weights = lines.ridge.weight + lines.valley.weight, lines.suggestive.weight
    crests, suggestive = (lined and lines.detail * weight > 0 for weight in weights)
    return TableKey(
        settings.model.crease_angle,
        material_use(settings),
        settings.outline.texture_contrast * settings.outline.inks_textures,
        lined or lines.hidden_lines != "off",
        not lines.small_features,
        intersections,
        shade,
        crests,
        suggestive,
        settings.tone.follows_form,
    )


def start_crests(scene: Scene, key: TableKey) -> None:
    """If any are drawn, have them found on another core."""
    if key.crests or key.suggestive:
        from npr_viewer.lines.extract.crests import crests_ahead

        crests_ahead(map(outlined, scene.batches), key.crease_angle)


def prepare_tables(scene: Scene, key: TableKey) -> None:
    """Each result is cached on the scene or on its batches."""
    start_crests(scene, key)
    scene.instances.cloud.octree  # noqa: B018
    for batch in scene.batches:
        batch.start_solids()
        batch.wedges(key.crease_angle)
        batch.solids  # noqa: B018
        outlined(batch)
        if key.stripes:
            from npr_viewer.scene.striping import batch_stripes

            batch_stripes(batch, key.crease_angle)
    decode_images({material for batch in scene.batches for material in batch.materials}, key.materials)
    if key.texture_contrast:
        from npr_viewer.gl.core.texture_ink import edge_fields

        edge_fields(scene, key.texture_contrast)
    if not key.edges:
        return
    from npr_viewer.gl.tables import crests, fixed, isolines
    from npr_viewer.lines.crowding import line_density

    line_density(scene, key.crease_angle)
    if key.intersections:
        fixed.intersection_segments(scene, key.crease_angle, key.muted)
    for batch in map(outlined, scene.batches):
        fixed.edge_segments(batch, key.crease_angle)
        if key.crests:
            crests.crest_table(batch, key.crease_angle)
        if key.suggestive:
            isolines.suggestive_meshes(batch, key.crease_angle)
        if key.shade:
            isolines.shade_meshes(batch, key.crease_angle)
