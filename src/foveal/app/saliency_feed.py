"""Every 250 ms, shows the saliency network the middle of the view."""

import numpy as np

from foveal.core.frame import Frame
from foveal.core.headset import Eye
from foveal.core.observation import SALIENCY_FIELD_DEG, SALIENCY_PERIOD_S
from foveal.core.shot import Shot
from foveal.features.saliency import IMAGE_PX, SaliencyWorker
from foveal.geometry import Fov, Pose
from foveal.render.renderer import Renderer
from foveal.render.target import Target
from foveal.stage.stage import Stage

_EYE = Eye(Pose(), Fov.symmetric(2 * SALIENCY_FIELD_DEG, 1.0), (IMAGE_PX, IMAGE_PX))
_COPY_FRAMES = 2
"""The GPU has finished its copy this many frames later, so reading it then does not wait."""


class SaliencyFeed:
    """Idle, with no network loaded, until the stage wants saliency."""

    def __init__(self, renderer: Renderer, stage: Stage) -> None:
        self._renderer, self._stage = renderer, stage
        self._worker: SaliencyWorker | None = None
        self._target = Target.create(renderer.gl, _EYE.size)
        self._pixels = renderer.gl.buffer(reserve=IMAGE_PX * IMAGE_PX * 4, dynamic=True)
        self._copying: Frame | None = None
        self._period: float | None = None

    def update(self, frame: Frame, shot: Shot) -> None:
        """Call once the shot has been drawn."""
        stage = self._stage
        wanted = stage.wants_saliency
        if self._worker is None:
            if not wanted:
                return
            self._worker = SaliencyWorker(in_step=not stage.clock.paced)
        # A replay can pause and seek, so neither frames nor times need follow each other.
        if self._copying and abs(frame.index - self._copying.index) >= _COPY_FRAMES:
            rgba = np.frombuffer(self._pixels.read(), np.uint8).reshape(IMAGE_PX, IMAGE_PX, 4)
            if self._copying.index < frame.index:
                self._worker.submit(rgba[::-1, :, :3], self._copying.time_s)
            self._copying = None
        period = frame.time_s // SALIENCY_PERIOD_S
        if wanted and frame.visible and not self._copying and period != self._period:
            self._renderer.draw_again(shot, _EYE, self._target)
            self._target.framebuffer.read_into(self._pixels, components=4)
            self._copying, self._period = frame, period
        stage.arrived_saliency += self._worker.poll(stage.clock.now_s())

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._target.release()
        self._pixels.release()
