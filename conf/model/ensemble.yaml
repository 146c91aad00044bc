defaults:
  - cnn@members.cnn
  - bilstm@members.bilstm
  - ffnn@members.ffnn
  - _self_

_target_: urbansound_dl.models.ensemble.Ensemble
members:
  bilstm:
    network:
      channels: [32, 48, 64, 96] # the CNN's; beside the others, a wider one adds time but no accuracy
space:
  members:
    cnn:
      network:
        dropout: [0.1, 0.4]
