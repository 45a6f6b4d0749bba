"""The keyword arguments. Made by .ci/generate from the command's definitions; do not edit."""

import os
from collections.abc import Iterable, Mapping
from typing import Literal, SupportsFloat, TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]
Value: TypeAlias = Path | SupportsFloat | Iterable[SupportsFloat] | Iterable[Iterable[SupportsFloat]]
"""Text as on the command line, or its numbers."""


class LoadOptions(TypedDict, total=False):
    animation: Value | None
    """NAME: Pose the scene by this animation: its name, or its number in `gigashot info`."""
    time: Value | None
    """SECONDS: How far into the animation (0 unless given). Alone, it plays all those that do not clash with an earlier
    one."""
    gltf_scene: Value | None
    """NAME: Of a glTF file's several scenes, show this one: its name, or its number in `gigashot info`."""
    variant: Value | None
    """NAME: A variant of the materials: its name, or its number in `gigashot info`."""
    allow: Path | Iterable[Path] | None
    """FOLDER: Let scenes read textures and other side files from this folder too; repeatable."""


class OutputOptions(TypedDict, total=False):
    region: Value | None
    """X,Y,W,H: Only these pixels of the whole image."""
    dpi: Value | None
    """N: Pixels an inch in print; written into the file (300 if the size is a print size)."""
    bit_depth: Literal[8, 16] | None
    """Bits a channel in PNG and TIFF (8 unless given)."""
    compression: Literal["fast", "small"] | None
    """Trades time for file size in PNG, TIFF, EXR and lossy WebP (fast unless given)."""
    quality: Value | None
    """N: Quality of JPEG and lossy WebP, from 1 to 100 (90 unless given); a .webp file is lossless without it."""
    max_bytes: Value | None
    """SIZE: Write the best PNG, JPEG, WebP, DDS or KTX2 file that is no larger than this, such as 60KiB."""
    pixel_format: (
        Literal[
            "bc1", "bc7", "rgba8888", "argb8888", "xrgb8888", "rgb888", "rgb565", "xrgb1555", "argb1555", "argb4444"
        ]
        | None
    )
    """Pixels of a DDS or KTX2 texture (bc7 unless given, or rgba8888 if a side is not a multiple of 4)."""
    dither: bool | None
    """Hide the bands of a 16-bit pixel format with a fine pattern."""
    tile_format: Literal["jpg", "png", "webp"] | None
    """Format of a pyramid's tiles (jpg unless given, or png if the picture is transparent)."""
    tile_size: Value | None
    """N: Side in pixels of the tiles in a pyramid or TIFF: a power of two from 64 to 4096."""
    resume: bool | None
    """Finish the pyramid or TIFF that an interrupted run began."""
    shard: Value | None
    """I/N: Make only the Ith of N parts, into NAME.shard; `gigashot merge` joins them."""
    threads: Value | None
    """N: Threads to work on (every core unless given); never changes the output."""
    tile: Value | None
    """N: Side in pixels of the pieces that threads paint, rounded up to 64; never changes the output."""
    memory: Value | None
    """SIZE: Memory for textures and for pixels on their way to the file, such as 512MiB; never changes the output."""


class RenderOptions(LoadOptions, OutputOptions, total=False):
    size: Value | None
    """SIZE: 1920x1080; 4096 for the longer side; or a print size: A0, 2000x1400mm, 24x36in (2048 unless given)."""
    camera: Value | None
    """NAME: A camera in the file: its name, its node's name, or its number in `gigashot info`."""
    view: Literal["top", "bottom", "front", "back", "left", "right", "iso"] | None
    """Fit the scene as seen from this side."""
    orbit: Value | None
    """AZ,EL: Fit the scene as seen from these angles: degrees from the front toward the right, and up."""
    eye: Value | None
    """X,Y,Z: Put the camera at this point."""
    target: Value | None
    """X,Y,Z: The point that eye looks at (the middle of the scene unless given)."""
    fov: Value | None
    """DEG: Vertical field of view in degrees."""
    ortho: bool | None
    """Parallel projection, with no perspective."""
    up: Literal["y", "z"] | None
    """The scene's upward axis, for the camera, the sun and the sky (the file's unless given, or else y)."""
    style: Literal["shaded", "unlit", "clay", "plan", "height"] | None
    """What surfaces look like."""
    contours: Value | None
    """UNITS|auto|off: The height between contour lines in the `height` style (auto unless given)."""
    sun: Value | None
    """AZ,EL|scene|off: Degrees clockwise from north and above the horizon; `scene` for the file's lights alone; or
    `off` (unless given: the file's lights, or else a sun over the camera's shoulder; none with `studio` or a picture;
    on a map, noon)."""
    time_of_day: Value | None
    """HH:MM: Light the scene with the sun or moon of this hour."""
    sun_size: Value | None
    """DEGREES: Soften the sun's shadows: the angle across it. The real one is 0.53."""
    lamps: Literal["on", "off"] | bool | None
    """Whether the file's point and spot lights shine (unless given: with the file's suns, and at night)."""
    shadows: Literal["on", "off"] | bool | None
    """Whether suns and lamps cast shadows."""
    occlusion: Value | None
    """on|off|UNITS: Whether things shelter each other from the environment, or within what distance."""
    environment: Value | None
    """NUMBER|sky|studio|FILE.hdr|FILE.exr: Light from all around: `sky`, `studio`, a panorama, or even white light in
    which white matte shows NUMBER (sky unless given)."""
    environment_rotation: Value | None
    """DEGREES: Turn `studio` or a panorama clockwise, seen from above."""
    environment_strength: Value | None
    """FACTOR: The factor on the environment's light."""
    ground: bool | None
    """Stand the scene on a ground that shows only its shadows, on any background."""
    fog: Value | None
    """UNITS: The distance at which things have half faded into the background."""
    tone_map: Literal["neutral", "aces", "agx", "none"] | None
    """How light becomes colour (neutral unless given; EXR then holds plain light)."""
    exposure: Value | None
    """STOPS|auto: Each stop doubles the light (unless given: auto for the file's lights and a panorama, under a tone
    map)."""
    background: Value | None
    """COLOUR: A CSS colour, `transparent` or `environment` (environment unless given; on a map, transparent)."""
    samples: Value | None
    """1|4|8|16: Samples a pixel, against jagged edges (4 unless given; on a small map, 16)."""
    pass_: Literal["depth", "normal", "id"] | None
    """Write depths, normals or node ids, from each pixel's centre, in place of colours."""
    overlay: Value | None
    """FILE.svg: An SVG file to draw once over the whole image, sharp at any size."""
    caption: Value | None
    """TEXT: Plain text to write at the bottom."""
    outline: Value | None
    """WIDTH: Draw silhouettes and creases this wide: 2px, 0.3mm, or 0.2% of the longer side."""
    outline_colour: Value | None
    """COLOUR: A CSS colour for outline (black unless given)."""
    crease_angle: Value | None
    """DEG: outline draws the edges that bend by more than this; 180 for silhouettes alone (40 unless given)."""
    line_width: Value | None
    """WIDTH: The width of the scene's lines (0.15% unless given)."""
    point_size: Value | None
    """WIDTH: The width of the scene's points (unless given: in a cloud, enough to leave no holes; else 0.4%)."""
    include: Path | Iterable[Path] | None
    """GLOB: Draw only the nodes whose names match, and their children; repeatable."""
    exclude: Path | Iterable[Path] | None
    """GLOB: Leave out the nodes whose names match, and their children; repeatable."""
    colour: Path | Iterable[Path] | Mapping[str, str] | None
    """GLOB=COLOUR: Give the nodes or materials whose names match a flat CSS colour, in any style; repeatable, the last
    one wins."""
    cut: Value | None
    """HEIGHT: Hide what is above this height, to look into a building."""
    strict: bool | None
    """Fail on a warning, such as a missing texture or an unsupported extension."""


class MapOptions(LoadOptions, OutputOptions, total=False):
    size: Value | None
    """SIZE: 1024 for the longer side; 1024x768; or a print size (512 unless given)."""
    resolution: Value | None
    """UNITS: World units a pixel, in place of size."""
    scale: Value | None
    """1:N: A scale in print, at dpi (300 unless given), in place of size."""
    bounds: Value | None
    """A0,B0,A1,B1: Frame this rectangle, whatever the level holds. From above: X and Z where Y is up, X and Y where Z
    is."""
    up: Literal["y", "z"] | None
    """The scene's upward axis (the file's unless given, or else y)."""
    north: Value | None
    """DEG: Where north, the top of the map, lies: degrees clockwise from -Z where Y is up, from +Y where Z is."""
    view: Literal["top", "bottom", "front", "back", "left", "right", "iso"] | None
    """Look from this side (top unless given)."""
    plane: Value | None
    """X,Y,Z:X,Y,Z:X,Y,Z: Face the plane through three points, with the first left of the second."""
    slab: Value | None
    """FRONT[,BEHIND]: Show only this much in front of the plane or cut, and behind it (all behind unless given)."""
    cut_line: Value | None
    """COLOUR|off: The colour of what the cut passes through (near black unless given)."""
    offset: Value | None
    """E,N,H: The easting, northing and height of the scene's origin. All other coordinates are then the survey's."""
    crs: Value | None
    """EPSG:N: The projected system that the coordinates are in; EPSG:N+M names that of the heights too."""
    heights: Value | None
    """FILE.tif: Also write each pixel's height, or distance from the plane, as a float GeoTIFF."""
    cut: Value | None
    """HEIGHT: Hide what is above this height; from a side, what is nearer than this coordinate."""
    floors: Value | None
    """auto|H1,H2,...: One image a floor, given the floors' heights."""
    head_height: Value | None
    """UNITS: How far above each floor it is cut, and how tall a person is in the scene's units (2 m unless given)."""
    below: Literal["dim", "hide", "show"] | None
    """How lower floors show beneath each floor (dim unless given)."""
    markers: Path | Iterable[Path] | None
    """GLOB|FILE.json: Mark and label the nodes whose names match, or the points in a JSON file; repeatable."""
    grid: Value | None
    """UNITS|auto|off: A grid of world coordinates."""
    scale_bar: bool | None
    """A scale bar."""
    unit: Value | None
    """NAME: The scene's unit of length, for scale and the scale bar (the file's unless given, or else m)."""
    north_arrow: bool | None
    """A north arrow."""
    overlay: Value | None
    """FILE.svg: An SVG file to draw once over the whole image, sharp at any size."""
    caption: Value | None
    """TEXT: Plain text to write at the bottom."""
    embed: Value | None
    """OUT.glb: Also write a copy of the level that holds the map."""
    style: Literal["shaded", "unlit", "clay", "plan", "height"] | None
    """What surfaces look like."""
    contours: Value | None
    """UNITS|auto|off: The height between contour lines in the `height` style (auto unless given)."""
    sun: Value | None
    """AZ,EL|scene|off: Degrees clockwise from north and above the horizon; `scene` for the file's lights alone; or
    `off` (unless given: the file's lights, or else a sun over the camera's shoulder; none with `studio` or a picture;
    on a map, noon)."""
    time_of_day: Value | None
    """HH:MM: Light the scene with the sun or moon of this hour."""
    sun_size: Value | None
    """DEGREES: Soften the sun's shadows: the angle across it. The real one is 0.53."""
    lamps: Literal["on", "off"] | bool | None
    """Whether the file's point and spot lights shine (unless given: with the file's suns, and at night)."""
    shadows: Literal["on", "off"] | bool | None
    """Whether suns and lamps cast shadows."""
    occlusion: Value | None
    """on|off|UNITS: Whether things shelter each other from the environment, or within what distance."""
    environment: Value | None
    """NUMBER|sky|studio|FILE.hdr|FILE.exr: Light from all around: `sky`, `studio`, a panorama, or even white light in
    which white matte shows NUMBER (sky unless given)."""
    environment_rotation: Value | None
    """DEGREES: Turn `studio` or a panorama clockwise, seen from above."""
    environment_strength: Value | None
    """FACTOR: The factor on the environment's light."""
    ground: bool | None
    """Stand the scene on a ground that shows only its shadows, on any background."""
    fog: Value | None
    """UNITS: The distance at which things have half faded into the background."""
    tone_map: Literal["neutral", "aces", "agx", "none"] | None
    """How light becomes colour (neutral unless given; EXR then holds plain light)."""
    exposure: Value | None
    """STOPS|auto: Each stop doubles the light (unless given: auto for the file's lights and a panorama, under a tone
    map)."""
    background: Value | None
    """COLOUR: A CSS colour, `transparent` or `environment` (environment unless given; on a map, transparent)."""
    samples: Value | None
    """1|4|8|16: Samples a pixel, against jagged edges (4 unless given; on a small map, 16)."""
    outline: Value | None
    """WIDTH: Draw silhouettes and creases this wide: 2px, 0.3mm, or 0.2% of the longer side."""
    outline_colour: Value | None
    """COLOUR: A CSS colour for outline (black unless given)."""
    crease_angle: Value | None
    """DEG: outline draws the edges that bend by more than this; 180 for silhouettes alone (40 unless given)."""
    line_width: Value | None
    """WIDTH: The width of the scene's lines (0.15% unless given)."""
    point_size: Value | None
    """WIDTH: The width of the scene's points (unless given: in a cloud, enough to leave no holes; else 0.4%)."""
    include: Path | Iterable[Path] | None
    """GLOB: Draw only the nodes whose names match, and their children; repeatable."""
    exclude: Path | Iterable[Path] | None
    """GLOB: Leave out the nodes whose names match, and their children; repeatable."""
    colour: Path | Iterable[Path] | Mapping[str, str] | None
    """GLOB=COLOUR: Give the nodes or materials whose names match a flat CSS colour, in any style; repeatable, the last
    one wins."""
    strict: bool | None
    """Fail on a warning, such as a missing texture or a pattern that matches nothing."""


class CaptureOptions(OutputOptions, total=False):
    viewport: Value | None
    """WxH: The largest target that the renderer is to draw, margins and supersampling included. Tiles may be smaller,
    so that they waste less or fit the memory."""
    margin: Value | None
    """N: Image pixels that are drawn past each inner edge of a tile and thrown away: the reach of screen-space
    effects."""
    settle_frames: Value | None
    """N: How many times each tile is drawn and thrown away before the frame that is kept, for temporal effects."""
    supersample: Value | None
    """N: Each image pixel is the mean, in linear light, of this many drawn pixels across and down: from 1 to 16."""
    check_seams: Literal["on", "off"] | bool | None
    """Whether neighbouring tiles are compared where they overlap. It widens a margin of 0 to 1."""
    clip_y: Literal["up", "down"] | None
    """Which way Y points in the renderer's clip space."""
    alpha: Literal["opaque", "straight", "premultiplied"] | None
    """What the target's fourth channel holds."""
