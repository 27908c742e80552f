# Sizes for a GPU, to stack on another config: --configfile config/record.yaml config/gpu.yaml
# A step multiplies 40,960 × 208 by 208 × 128 in each layer, where the default's 1,600 × 64 by 64 × 32 would
# leave a card waiting on kernel launches. These sizes have not been run on a GPU.
device: gpu
simulation: {snapshots: 12_288_000}
blocks: {fitting: 12_000_000}
equivariant: {width: 64, layers: 18, steps: 60_000, batch_size: 1024, learning_rate: 2e-3}
mlp: {width: 1000, batch_size: 16_384}
