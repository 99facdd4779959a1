"""Where networks run."""

import torch

from scoreio.errors import ParameterError


def find_device(name: str) -> torch.device:
    """The device called ``name`` ("cpu", "cuda", "cuda:1", "mps"), if this machine has it."""
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise ParameterError(f"unknown device {name!r}; try cpu, cuda, cuda:N or mps") from error
    if device.type != "cpu" and not _is_present(device):
        raise ParameterError(f"device {name} is not available on this machine; use cpu")
    return device


def _is_present(device: torch.device) -> bool:
    # Without an accelerator, torch 2.6 refuses to name the current one.
    return (device.index or 0) < torch.accelerator.device_count() and device.type == getattr(
        torch.accelerator.current_accelerator(), "type", None
    )
