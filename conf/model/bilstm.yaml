# The CNN's convolutions, read by an LSTM.
defaults:
  - cnn
  - _self_

network:
  _target_: urbansound_dl.models.neural.networks.BiLstm
  hidden: 64
schedule:
  epochs: 20
  min_steps: 725
