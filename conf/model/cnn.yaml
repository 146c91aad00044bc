defaults:
  - neural
  - _self_

network:
  _target_: urbansound_dl.models.neural.networks.Cnn
  channels: [32, 48, 64, 96]
  strides: [[4, 2], [2, 2], [1, 2], [1, 2]] # time, band
  dropout: 0.2
schedule:
  min_steps: 900
space:
  network:
    dropout: [0.1, 0.4]
