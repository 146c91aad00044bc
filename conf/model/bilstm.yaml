# Wider convolutions than the CNN's, read by an LSTM.
defaults:
  - cnn
  - _self_

network:
  _target_: urbansound_dl.models.neural.networks.BiLstm
  channels: [32, 64, 96, 128]
  hidden: 64
schedule:
  epochs: 20
  min_steps: 725
