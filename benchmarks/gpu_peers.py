"""The same as `peers`, on an NVIDIA GPU."""

from typing import Any

import numpy as np
from peers import HALO, ITERATIONS, Scene, camera, mtf, on_threads, padded, taps, wiener
from timing import Job


def cupy_filter(image: Any, response: Any) -> Any:
    from cupyx.scipy import fft

    shape = (response.shape[0], 2 * response.shape[1] - 2)
    spectrum = fft.rfft2(image.astype("f4"), shape)
    spectrum *= response
    done = fft.irfft2(spectrum, shape)[: image.shape[0], : image.shape[1]]
    return (done + 0.5).clip(0, 65535).astype("u2")


def cupy_wiener_resident(scene: Scene, _: Scene) -> Job:
    import cupy as cp

    image, response = cp.asarray(scene), cp.asarray(wiener(*map(padded, scene.shape)))
    return lambda: (cupy_filter(image, response), cp.cuda.Device().synchronize())


def cupy_wiener(scene: Scene, out: Scene, lanes: int = 8) -> Job:
    import cupy as cp
    import cupyx

    rows, cols = scene.shape
    step, response = 512 - 2 * HALO, cp.asarray(wiener(512, padded(cols)))
    streams = [cp.cuda.Stream(non_blocking=True) for _ in range(lanes)]
    staging = [cupyx.empty_pinned((512, cols), "u2") for _ in range(lanes)]

    def lane(k: int) -> None:
        with streams[k]:
            for y in range(k * step, rows, lanes * step):
                top, count = max(y - HALO, 0), min(step, rows - y)
                host = staging[k][: min(512, rows - top)]
                host[:] = scene[top : top + 512]
                strip = cp.empty(host.shape, "u2")
                strip.set(host)
                cupy_filter(strip, response)[y - top :][:count].get(out=staging[k][:count])
                out[y : y + count] = staging[k][:count]

    return on_threads(lane, range(lanes), lanes)


def pcie_both_ways(scene: Scene, out: Scene) -> Job:
    import cupy as cp
    import cupyx

    host_in, host_out = cupyx.empty_like_pinned(scene), cupyx.empty_like_pinned(out)
    device_in, device_out = cp.asarray(scene), cp.asarray(out)
    up, down = cp.cuda.Stream(non_blocking=True), cp.cuda.Stream(non_blocking=True)

    def both() -> None:
        device_in.set(host_in, up)
        device_out.get(down, out=host_out, blocking=False)
        cp.cuda.Device().synchronize()

    return both


def cupy_lucy_of(image: Any) -> Any:
    import cupy as cp
    from cupyx.scipy import ndimage

    blur = cp.asarray(taps(mtf(128, 128), 4).sum(0))

    def smooth(values: Any) -> Any:
        return ndimage.correlate1d(ndimage.correlate1d(values, blur, 0), blur, 1)

    seen = image.astype("f4") + 1
    guess = seen.copy()
    for _ in range(ITERATIONS):
        guess *= smooth(seen / smooth(guess))
    return guess.astype("u2")


def cupy_lucy(scene: Scene, out: Scene) -> Job:
    import cupy as cp

    return lambda: cupy_lucy_of(cp.asarray(scene)).get(out=out)


def cupy_lucy_resident(scene: Scene, _: Scene) -> Job:
    import cupy as cp

    image = cp.asarray(scene)
    return lambda: (cupy_lucy_of(image), cp.cuda.Device().synchronize())


def torch_fusion_of(pan: Any, bands: Any, modulates: bool) -> Any:
    """What `peers.opencv_fusion` does."""
    import torch
    from torch.nn.functional import conv2d, interpolate

    def enlarged(coarse: Any) -> Any:
        return interpolate(coarse[None], pan.shape, mode="bicubic")[0]

    pan, bands, ratio = pan.float(), bands.float(), len(pan) // bands.shape[1]
    if modulates:
        blur = torch.softmax(-2 * torch.linspace(-2, 2, 4 * ratio + 1, device=pan.device) ** 2, 0).view(1, 1, -1, 1)
        soft = conv2d(pan[None], blur, stride=(ratio, 1), padding=(2 * ratio, 0))
        soft = conv2d(soft, blur.mT, stride=(1, ratio), padding=(0, 2 * ratio))
        fused = enlarged(bands).mul_(pan.div_(enlarged(soft)[0]))
    else:
        fused = enlarged(bands - bands.mean(0)).add_(pan)
    return fused.round_().clamp_(0, 32767).short()


def torch_fusion(pan: Scene, bands: Scene, out: Scene, modulates: bool) -> Job:
    import torch

    sharp, coarse, fused = (torch.from_numpy(pixels.view("i2")) for pixels in (pan, bands, out))
    return lambda: fused.copy_(torch_fusion_of(sharp.cuda(), coarse.cuda(), modulates))


def torch_fusion_resident(pan: Scene, bands: Scene, _: Scene, modulates: bool) -> Job:
    import torch

    sharp, coarse = (torch.from_numpy(pixels.view("i2")).cuda() for pixels in (pan, bands))
    return lambda: (torch_fusion_of(sharp, coarse, modulates), torch.cuda.synchronize())


def cupy_spectra() -> Job:
    import cupy as cp
    from cupyx.scipy import ndimage

    frame, *resident = camera()
    flat, places, matrix = map(cp.asarray, resident)
    cube = np.ones((len(matrix), places.shape[2]), "f4")
    return lambda: (matrix @ ndimage.map_coordinates(cp.asarray(frame) / flat, places, order=1)).get(out=cube)
