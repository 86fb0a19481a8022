"""On AMD's processors, MKL multiplies a few rows much faster with the weights on the left."""

from typing import Any

import torch

_FEW_ROWS = 64


class _WeightsFirstLinear(torch.nn.Linear):
    def forward(self, x: Any) -> Any:
        rows = x.reshape(-1, self.in_features)
        if len(rows) > _FEW_ROWS or torch.is_grad_enabled():
            return super().forward(x)
        product = (self.weight @ rows.T).T.contiguous()
        if self.bias is not None:
            product += self.bias
        return product.view(*x.shape[:-1], self.out_features)


def put_weights_first(network: Any) -> None:
    """Change a network's linear layers in place. Their results differ only by rounding."""
    for module in network.modules():
        if type(module) is torch.nn.Linear:
            module.__class__ = _WeightsFirstLinear
