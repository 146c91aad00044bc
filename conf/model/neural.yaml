# The base of every network's config.
defaults:
  - optimizer: muon
  - _self_

_target_: urbansound_dl.models.neural.learner.Neural
network:
  _target_: ???
window: 96 # frames in a training crop: 2.2 s
batch_size: 64
schedule:
  epochs: 25
  min_steps: 500 # small data sets get more epochs
  warmup: 0.1
  decay: linear # or cosine, constant
label_smoothing: 0.0
weighting:
  even_recordings: 0.5 # 1: a recording counts the same however many slices it has
  even_classes: 0.0 # 1: balanced class weights
augment:
  mixup: 0.4
  mixup_share: 1.0
  tempo: 0.3
  band_shift: 4.5
  band_stretch: 0.08
  equaliser: 12
  band_mask: 8
  time_mask: 16
  gentle_end: 0.15 # this last share of the epochs has no mixing or masks, and the rest at half size
preprocess: # of vector features only
  scale: null
  pca: null
validation_folds: 0 # training folds set aside, whole
patience: null # epochs without a better validation loss before stopping
checkpoint_seconds: 10
trainer: ${trainer}
seed: ${seed}
space:
  optimizer:
    lr: [0.001, 0.01]
