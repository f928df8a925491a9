vocabulary: 32000
width: 512
heads: 8
layers: 12
batch: 64
length: 256
steps: 100000
