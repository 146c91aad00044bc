defaults:
  - cnn@members.cnn
  - bilstm@members.bilstm
  - ffnn@members.ffnn
  - _self_

_target_: urbansound_dl.models.ensemble.Ensemble
members:
  bilstm:
    network:
      channels: ${model.members.cnn.network.channels}
space:
  members:
    cnn:
      network:
        dropout: [0.1, 0.4]
