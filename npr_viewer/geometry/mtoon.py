"""The properties of an MToon material, as VRMC_materials_mtoon 1.0 defines them."""

from npr_viewer.geometry.mesh import MaterialMap
from npr_viewer.records import value_record

Linear = tuple[float, ...]  # red, green and blue in linear light


@value_record
class MToonOutline:
    width: float  # in the file's units; with `on_screen`, as a share of the picture's height
    on_screen: bool = False
    color: Linear = (0, 0, 0)
    lighting_mix: float = 1.0  # how far the shaded surface multiplies the colour
    width_map: MaterialMap | None = None  # its green multiplies the width


@value_record
class MToon:
    """The lit colour, the normal map and the emission are those of the `Material` that holds this."""

    shade: Linear = (0, 0, 0)
    shade_map: MaterialMap | None = None
    shift: float = 0.0
    shift_map: MaterialMap | None = None  # its red, times its scale, is added to the shift
    toony: float = 0.9
    matcap: Linear = (1, 1, 1)
    matcap_map: MaterialMap | None = None
    rim: Linear = (0, 0, 0)
    rim_power: float = 5.0
    rim_lift: float = 0.0
    rim_map: MaterialMap | None = None
    rim_lighting_mix: float = 1.0
    outline: MToonOutline | None = None
    writes_depth: bool = False  # whether, if it is blended, it hides later render queues behind it
    queue_offset: int = 0

    @property
    def maps(self) -> tuple[MaterialMap | None, ...]:
        """Those that need texture coordinates."""
        return self.shade_map, self.shift_map, self.rim_map, self.outline.width_map if self.outline else None
