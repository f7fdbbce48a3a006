"""What the stages have in common."""

from pedbayes_ros.core.scene import Scene


class Stage:
    """It remembers earlier frames, but only those of the same epoch."""

    _epoch: int | None = None

    def reset(self) -> None:
        raise NotImplementedError

    def enter(self, scene: Scene) -> None:
        """Each `update` begins with this."""
        if scene.epoch != self._epoch:
            self._epoch = scene.epoch
            self.reset()
