"""A GPU in name only, which refuses to mix devices as a real one does. The CPU does the sums."""

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

GPU = torch.device("cuda:0")
_TAKE_CPU_INDICES = Tensor.__getitem__, Tensor.__setitem__


def moved(tree):
    """Put these tensors on it, in place."""
    for tensor in tree_leaves(tree):
        if isinstance(tensor, Tensor):
            tensor.on_gpu = True
    return tree


def is_on_gpu(tensor):
    return getattr(tensor, "on_gpu", False)


class PretendGpu(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if kwargs.get("device") == GPU:
            return moved(function(*args, **kwargs | {"device": "cpu"}))
        if function is Tensor.to and GPU in [x for x in args if isinstance(x, torch.device)]:
            return moved(args[0].clone())
        tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, Tensor)]
        if not any(map(is_on_gpu, tensors)):
            return function(*args, **kwargs)
        if function == Tensor.device.__get__:
            return GPU
        if function is Tensor.cpu:
            return args[0].clone()
        assert function not in (Tensor.numpy, Tensor.__array__), "NumPy cannot read a GPU's memory"
        if function in _TAKE_CPU_INDICES:
            tensors = [x for x in (args[0], *args[2:]) if isinstance(x, Tensor)]
        assert all(is_on_gpu(x) or not x.ndim for x in tensors), f"{function} mixes devices"
        return moved(function(*args, **kwargs))
