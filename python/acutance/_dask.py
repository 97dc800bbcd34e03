"""Dask arrays. One survey serves the whole array, and each chunk gets the halo that its task names."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.array.chunk import getitem
from dask.array.core import concatenate3
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from . import _core, _tasks
from ._engines import kept
from ._flags import Flags
from ._image import Image
from ._kinds import is_lazy, is_masked
from ._rasters import Spans, fetched, raster, slices

Survey = Callable[..., _core.Task]
# The most of a chunk that counts as its rim. Cutting out more saves too little to pay for a task of its own.
_RIM = 0.25


def on_worker(speed: Flags) -> Flags:
    """Dask runs a task on each core, so a task takes one thread unless it is told otherwise."""
    return speed if any(flag.startswith("--threads=") for flag in speed) else (*speed, "--threads=1")


def lazily(survey: Survey, images: Sequence[Image], dtype: str, speed: Flags, *, reads: bool) -> tuple[Any, _core.Task]:
    """The output of the task that ``survey`` makes of rasters. Unless it ``reads`` now, nothing is computed."""
    arrays = [image.array if is_lazy(image.array) else da.from_array(image.array, asarray=False) for image in images]
    if reads:
        task = survey(*(image.raster() for image in images))
        text = task.text()
    else:
        task, text = _deferred(survey, arrays, [image.nodata for image in images])
    grid = arrays[0][(slice(None), *slices(task.place)[1:])].chunks
    chunks = (grid[0] if len(arrays) == 1 else (task.place[0][1],), *grid[1:])
    wanted = [list(pairwise(accumulate(sizes, initial=0))) for sizes in chunks]
    # What a chunk needs along one axis does not depend on the others.
    along = [
        task.parts([tuple(span if other == axis else (0, 1) for other in range(3)) for span in spans])  # type: ignore[misc]
        for axis, spans in enumerate(wanted)
    ]
    held = [
        [[needs[index][axis] for _, needs in parts] for axis, parts in enumerate(along)] for index in range(len(arrays))
    ]
    meta = np.empty((0, 0, 0), dtype)
    result = da.map_blocks(
        partial(_chunk, wanted=wanted, held=held, dtype=dtype, speed=on_worker(speed)),
        text,
        *map(_overlapped, arrays, held),
        chunks=chunks,
        meta=np.ma.MaskedArray(meta) if any(map(is_masked, arrays)) else arrays[0]._meta.astype(dtype),
        token="acutance",
    )
    return result, task


def _overlapped(array: Any, spans: list[list[tuple[int, int]]]) -> Any:
    """An array whose chunks are these spans of ``array`` along each axis.

    Slicing and joining arrays would take over twice as many tasks, and the scheduler longer than the filter.
    """
    name, graph = f"halo-{tokenize(array, spans)}", dict[Any, Any]()
    along = [[_cuts(sizes, span) for span in own] for sizes, own in zip(array.chunks, spans, strict=True)]

    def piece(index: tuple[int, ...], *cuts: tuple[int, slice, float]) -> Any:
        source, place, parts = zip(*cuts, strict=True)
        task, key = (getitem, (array.name, *source), place), (f"rim-{name}", *index, *source)
        if prod(parts) > _RIM:
            return task
        # A rim is cut where its chunk is, so that only the rim travels.
        graph[key] = task
        return key

    for index in np.ndindex(*map(len, along)):
        bands, rows, cols = (cuts[at] for cuts, at in zip(along, index, strict=True))
        pieces = [[[piece(index, band, row, col) for col in cols] for row in rows] for band in bands]
        graph[name, *index] = (concatenate3, pieces)
    chunks = tuple(tuple(stop - start for start, stop in own) for own in spans)
    return da.Array(HighLevelGraph.from_collections(name, graph, [array]), name, chunks, meta=array)


def _cuts(sizes: Sequence[int], span: tuple[int, int]) -> list[tuple[int, slice, float]]:
    """Each chunk of these sizes that holds some of ``span``: its index, that slice of it, and what part that is."""
    ends = enumerate(pairwise(accumulate(sizes, initial=0)))
    cuts = ((at, max(span[0], start) - start, min(span[1], stop) - start) for at, (start, stop) in ends)
    return [(at, slice(start, stop), (stop - start) / sizes[at]) for at, start, stop in cuts if start < stop]


def _deferred(survey: Survey, arrays: Sequence[Any], nodata: list[float | None]) -> tuple[_core.Task, Any]:
    """With a plan, a survey only looks for a collar of zeros, and that is left to the workers.

    A rehearsal on zeros tells which blocks it looks at, and gives the task that has the widest halos.
    """
    probes: list[list[Any]] = [[] for _ in arrays]

    def rehearse(index: int, blocks: list[Spans]) -> list[_core.Raster]:
        probes[index] += [arrays[index][slices(spans)] for spans in blocks]
        return [raster(np.zeros(probe.shape, probe.dtype)) for probe in probes[index][-len(blocks) :]]

    task = survey(*(fetched(array, partial(rehearse, index), nodata[index]) for index, array in enumerate(arrays)))
    if not any(probes):
        return task, task.text()
    stand_ins = [(array.shape, array._meta, value) for array, value in zip(arrays, nodata, strict=True)]
    return task, dask.delayed(partial(_perform, survey, stand_ins))(probes)  # type: ignore[attr-defined]


def _perform(survey: Survey, stand_ins: list[tuple[Any, Any, float | None]], probes: list[list[Any]]) -> str:
    def replay(blocks: list[Any]) -> Callable[[list[Spans]], list[_core.Raster]]:
        return lambda asked: [raster(blocks.pop(0)) for _ in asked]

    rasters = [
        fetched(da.empty(shape, dtype=meta.dtype, meta=meta, chunks=-1), replay([*blocks]), nodata)
        for (shape, meta, nodata), blocks in zip(stand_ins, probes, strict=True)
    ]
    return survey(*rasters).text()


@kept
def _task(text: str) -> _core.Task:
    return _core.Task(text)


def _chunk(text: str, *blocks: Any, wanted: Any, held: Any, dtype: str, speed: Flags, block_id: Any = None) -> Any:
    def own(spans: Any) -> Any:
        return tuple(along[index] for along, index in zip(spans, block_id, strict=True))

    task = _task(text)
    [(part, needs)] = task.parts([own(wanted)])
    inputs = [block[slices(need, own(spans))] for block, need, spans in zip(blocks, needs, held, strict=True)]
    values = _tasks.run(task, inputs, dtype, speed, part=part)[slices(own(wanted), part)]
    return _tasks.masked(values, task, inputs, slices(own(wanted), needs[0]))
