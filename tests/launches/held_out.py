"""The projects that give the figure at first sight. Do not read or score them while tuning.

They are `random.Random(20).sample(names, 4)` of the sorted names of all but picodo and purejaxrl,
with `implicit_q_learning` for `flax`: that project imports under no jax that is pinned here.
"""

from tests.launches.project import Change, Launch, Project
from tests.real_code.repository import Repository

SPINN = Project(
    Repository("stnamjef/SPINN", "06031f8f0524608f427f1893879a9dd835b900cc"),
    "old",
    "helmholtz3d.py",
    (
        Launch(),
        Launch("--model=pinn --nc=16 --nc_test=20 --n_layers=5"),
        Launch("--mlp=mlp --features=64 --r=32"),
        Launch("--model=spin"),
        Launch("--layers=4"),
        Launch("--epochs=5e4"),
        Launch("--equation=helmholtz"),
        Launch("--out_dim=2"),
    ),
    ("networks/physics_informed_neural_networks.py", "helmholtz3d.py"),
    stand_ins=("plots",),
    loops=("helmholtz3d.py:155",),
)

_SHALLOW = "--model.num-layers 2"
GPT_JAX = Project(
    Repository("jenkspt/gpt-jax", "f22a46e81e72fd44c8115f8b63dcfa53eb0a6d14"),
    "old",
    "train.py",
    (
        Launch(_SHALLOW),
        Launch(),
        Launch(f"{_SHALLOW} --model.num-embeds 256 --model.num-heads 4 --batch-size 4", devices=4),
        Launch(f"{_SHALLOW} --model.num-heads 7"),
        Launch("--model.n-layers 2"),
        Launch("--betas 0.9"),
        Launch(f"{_SHALLOW} --model.dtype bf16"),
        Launch(_SHALLOW, Change("config/gpt2.yaml", 23, "150000", "500")),
    ),
    ("model.py",),
    stand_ins=("tensorflow_batches", "checkpoints", "frozen_variables"),
    loops=("train.py:223",),
)

MAMBA = Project(
    Repository("vvvm23/mamba-jax", "3c50f6e807dc77b1ae697b3f9f0ef757a781687a"),
    "old",
    "train.py",
    (
        Launch("--num_layers 2"),
        Launch("--num_layers 1 --dim 256 --bf16 --micro_batch_size 4 --use_lr_scheduler --bias"),
        Launch("--num_layers 2 --micro_batch_size 3"),
        Launch("--num_layers 2 --kernel_mode associative"),
        Launch("--num_layers 2 --dt_rank 32"),
        Launch("--num_layers 2 --dt_init uniform"),
        Launch("--n_layers 2"),
        Launch("--num_layers 2 --expand 1.5"),
    ),
    (
        "mamba_jax/modelling/equinox/blocks.py",
        "mamba_jax/modelling/equinox/model.py",
        "mamba_jax/kernels/reference.py",
    ),
    stand_ins=("torch", "text_batches", "checkpoints"),
    loops=("train.py:169",),
)

# Its loop counts its own steps, so the launch itself has to be short.
_SHORT = (
    "--data-dir videos --no-use-flash-attention --num-steps 2 --warmup-steps 1 "
    "--wsd-decay-steps 1 --log-interval 2 --log-image-interval 2 --num-blocks 1"
)
JASMINE = Project(
    Repository("p-doom/jasmine", "420859bc99eecf6b07a7e9edf65d5d145935f1e1"),
    "middle",
    "jasmine/baselines/diffusion/train_tokenizer_mae.py",
    (
        Launch(_SHORT),
        Launch(f"{_SHORT} --model-dim 128 --ffn-dim 256 --patch-size 8 --batch-size 8", devices=4),
        Launch(f"{_SHORT} --batch-size 6", devices=4),
        Launch(f"{_SHORT} --num-heads 7"),
        Launch(f"{_SHORT} --lr-schedule cosine"),
        Launch(f"{_SHORT} --num-layers 2"),
        Launch(f"{_SHORT} --seq-len 8.5"),
        Launch(f"{_SHORT} --log-gradients"),
    ),
    ("jasmine/models/tokenizer.py", "jasmine/utils/nn.py", "jasmine/utils/preprocess.py"),
    import_path=".",
    stand_ins=("videos", "compile_reports"),
)

PROJECTS = (SPINN, GPT_JAX, MAMBA, JASMINE)
