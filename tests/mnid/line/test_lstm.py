import torch
from torch import nn

from mnid.line.lstm import PaddedLstm


def test_gives_the_outputs_of_a_plain_lstm_from_few_lengths(monkeypatch):
    plain, padded = (kind(6, 4, bidirectional=True).eval() for kind in (nn.LSTM, PaddedLstm))
    padded.load_state_dict(plain.state_dict())
    lengths, lstm = set(), torch.lstm

    def recording(steps, *others):
        lengths.add(len(steps))
        return lstm(steps, *others)

    monkeypatch.setattr(torch, "lstm", recording)
    for length in (1, 32, 33, *range(513, 1024, 17)):
        steps = torch.randn(length, 6)
        torch.testing.assert_close(padded(steps)[0], plain(steps)[0])
    assert lengths == {32, 64, 640, 768, 896, 1024}
