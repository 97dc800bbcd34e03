"""What xarray and rioxarray say of an image: its axes, its fill and its place."""

from typing import Any

import numpy as np

_NODATA = ("_FillValue", "missing_value", "fill_value", "nodata")
_AXES = (("y", "lat", "latitude", "row", "line", "northing"), ("x", "lon", "longitude", "col", "sample", "easting"))
# Not the stored type, in which restored floats could wrap around when they are saved.
_ENCODING = ("_FillValue", "missing_value", "grid_mapping", "scale_factor", "add_offset")


def spatial(image: Any) -> list[Any]:
    """Its dimensions y and x, or none unless their names or attributes tell both."""

    def is_along(dim: Any, names: tuple[str, ...]) -> bool:
        return str(dim).lower() in names or image[dim].attrs.get("axis") == names[0].upper()

    found = [dim for names in _AXES for dim in image.dims if is_along(dim, names)]
    return found if len(found) == 2 else []


def in_order(image: Any, channel_axis: int) -> Any:
    """``image`` with y and x last. Unless its labels tell which they are, they are all but ``channel_axis``."""
    if found := spatial(image):
        return image.transpose(..., *found)
    return image.transpose(image.dims[channel_axis], ...) if image.ndim == 3 else image


def nodata(image: Any) -> float | None:
    return next((float(image.attrs[key]) for key in _NODATA if image.attrs.get(key) is not None), None)


def _grid_mapping(image: Any) -> Any:
    name = image.encoding.get("grid_mapping") or image.attrs.get("grid_mapping") or "spatial_ref"
    return image.coords.get(name)


def transform(image: Any) -> tuple[float, ...] | None:
    """GDAL's geotransform, from the coordinates or, for a turned grid, from the grid mapping."""
    y, x = image.dims[-2:]
    if all(dim in image.coords and image[dim].size > 1 for dim in (y, x)):
        (left, across), (top, down) = _edge_and_step(image[x]), _edge_and_step(image[y])
        return left, across, 0.0, top, 0.0, down
    stated = getattr(_grid_mapping(image), "attrs", {}).get("GeoTransform")
    return tuple(map(float, stated.split())) if stated else None


def _edge_and_step(coordinate: Any) -> tuple[float, float]:
    centres = np.asarray(coordinate, float)
    step = (centres[-1] - centres[0]) / (len(centres) - 1)
    if not abs(centres - centres[0] - step * np.arange(len(centres))).max() < abs(step) / 4:
        raise ValueError(f"the coordinate {coordinate.name} is not evenly spaced")
    return centres[0] - step / 2, step


def check_crs(pan: Any, bands: Any) -> None:
    texts = [getattr(_grid_mapping(image), "attrs", {}).get("crs_wkt") for image in (pan, bands)]
    if all(texts) and texts[0] != texts[1]:
        from pyproj import CRS

        fine, coarse = map(CRS, texts)
        if not fine.equals(coarse, ignore_axis_order=True):
            raise ValueError(
                f"their coordinate systems differ: the pan is in {fine.name}, and the bands in {coarse.name}\n"
                "  reproject the bands first, with rio.reproject"
            )


def relabelled(image: Any, values: Any, coords: Any, dims: Any, fill: float | None) -> Any:
    """``values`` with ``image``'s name and the attributes that still hold, declaring any ``fill``."""
    attrs = {key: value for key, value in image.attrs.items() if not str(key).startswith("STATISTICS_")}
    if fill is not None:
        attrs |= dict.fromkeys([key for key in _NODATA if key in attrs] or _NODATA[:1], values.dtype.type(fill))
    result = type(image)(values, coords, dims, image.name, attrs)
    result.name = image.name
    result.encoding = {key: image.encoding[key] for key in _ENCODING if key in image.encoding and key not in attrs}
    return result


def on_pan(bands: Any, pan: Any, values: Any, window: tuple[slice, ...], fill: float | None) -> Any:
    """``values`` as ``bands`` on ``window`` of ``pan``'s grid. Either may be a bare array."""
    grid: Any = None if pan is None else pan[(0,) * (pan.ndim - 2) + window]
    described: Any = grid if bands is None else bands
    spatial = described.dims[-2:] if grid is None else grid.dims
    if bands is not None and bands.ndim == 3 and bands.dims[0] in spatial:
        # xarray's own names: `dim_0` is the pan's y, and the bands' first axis too.
        spatial = bands.dims[-2:]
        grid = grid.rename(dict(zip(grid.dims, spatial, strict=True)))
    dims = (*(("band",) if bands is None else bands.dims[:-2]), *spatial)[-values.ndim :]
    own = {} if bands is None else bands.coords
    coords = {name: own[name].variable for name in own if not set(own[name].dims) & set(described.dims[-2:])}
    if grid is not None:
        coords |= {name: grid[name].variable for name in grid.coords if grid[name].ndim}
    mapping, place = _grid_mapping(described if grid is None else grid), None if pan is None else transform(pan)
    if mapping is not None:
        attrs = {key: value for key, value in mapping.attrs.items() if key != "GeoTransform"}
        if place:
            (left, a, b, top, c, d), (row, col) = place, (part.start for part in window)
            corner = left + a * col + b * row, a, b, top + c * col + d * row, c, d
            attrs["GeoTransform"] = " ".join(str(float(number)) for number in corner)
        coords[mapping.name] = ((), mapping.values, attrs)
    # The pan's scale and names say nothing of bare bands.
    result = relabelled(grid.__class__(0) if bands is None else bands, values, coords, dims, fill)
    if mapping is not None:
        result.attrs.pop("grid_mapping", None)
        result.encoding["grid_mapping"] = mapping.name
    return result


def with_axis(image: Any, values: Any, dims: tuple[Any, ...], axis: tuple[str, Any, str], without: Any) -> Any:
    """Spectra of ``image``, with a new ``axis`` of this name, these values and this unit in place of ``without``."""
    name, along, unit = axis
    coords = {key: own.variable for key, own in image.coords.items() if not set(own.dims) & set(without)}
    result = type(image)(values, coords | {name: (name, along, {"units": unit})}, dims)
    result.name = image.name
    return result
