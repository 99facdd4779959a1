"""Where networks run."""

import torch

from scoreio.errors import ParameterError


def find_device(name: str) -> torch.device:
    """The device called ``name`` ("cpu", "cuda", "cuda:1", "mps"), if this machine has it."""
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise ParameterError(f"unknown device {name!r}; try cpu, cuda, cuda:N or mps") from error
    accelerator = torch.accelerator.current_accelerator()
    if device.type != "cpu" and (
        accelerator is None
        or accelerator.type != device.type
        or (device.index or 0) >= torch.accelerator.device_count()
    ):
        raise ParameterError(f"device {name} is not available on this machine; use cpu")
    return device
