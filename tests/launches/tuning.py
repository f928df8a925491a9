"""The projects that `substrax plan` is tuned on."""

from tests.launches.project import Change, Launch, Project
from tests.real_code.repository import Repository

_FINEWEB = "data.path=fineweb.bin model.V=50257"
PICODO = Project(
    Repository("martin-marek/picodo", "907cf7b2a8dd25ce64c3f3c9283e135dd5e57068"),
    "new",
    "train.py",
    (
        Launch(_FINEWEB),
        Launch(f"{_FINEWEB} model.D=512 model.L=4 model.tp_size=2 model.dp_shard=true", devices=8),
        Launch(f"{_FINEWEB} model.L=2 model.remat=true opt.peak_rl=0.01"),
        Launch("data.path=fineweb.bin"),
        Launch(f"{_FINEWEB} model.tp_size=3", devices=8),
        Launch(f"{_FINEWEB} model.tp_size=4", devices=8),
        Launch(f"{_FINEWEB} model.L=2 opt.batch_size=12", devices=8),
        Launch(f"{_FINEWEB} model.L=2 model.D=756 model.H=63"),
        Launch(f"{_FINEWEB} model.L=2 model.activ_dtype=bf16"),
    ),
    ("model.py", "train.py"),
    stand_ins=("fineweb",),
    loops=("train.py:137",),
)


def _ppo(line, old, new):
    return Launch(change=Change("purejaxrl/ppo.py", line, old, new))


PUREJAXRL = Project(
    Repository("luchris429/purejaxrl", "31756b197773a52db763fdbe6d635e4b46522a73"),
    "old",
    "purejaxrl/ppo.py",
    (
        Launch(),
        _ppo(291, "CartPole-v1", "Acrobot-v1"),
        _ppo(290, "tanh", "gelu"),
        _ppo(283, "4", "3"),
        _ppo(285, "GAE_LAMBDA", "GAE_LAMDA"),
        _ppo(291, "CartPole-v1", "Cartpole-v1"),
        _ppo(291, "CartPole-v1", "Pendulum-v1"),
        _ppo(279, "4", "4.0"),
    ),
    ("purejaxrl/ppo.py",),
    stand_ins=("simulators",),
)

_CARTPOLE = "+alg=pqn_cartpole"
PUREJAXQL = Project(
    Repository("mttga/purejaxql", "47af6d7b35c89ddfe633aaf7341bdb8964cb7cce"),
    "old",
    "purejaxql/pqn_gymnax.py",
    (
        Launch(_CARTPOLE),
        Launch(f"{_CARTPOLE} alg.ENV_NAME=Acrobot-v1 alg.NUM_LAYERS=3 alg.NORM_TYPE=batch_norm"),
        Launch(),
        Launch("+alg=pqn_cartpol"),
        Launch("alg=pqn_cartpole"),
        Launch(f"{_CARTPOLE} alg.HIDDEN_DIM=128"),
        Launch(f"{_CARTPOLE} alg.NUM_MINIBATCHES=12"),
        Launch(f"{_CARTPOLE} alg.HIDDEN_SIZE=1e2"),
    ),
    ("purejaxql/pqn_gymnax.py",),
    import_path=".",
)

_MNIST = "--workdir=run --config=configs/default.py"
FLAX = Project(
    Repository("google/flax", "18f8f311c275d57f46d95e41b15aa97b454754c0"),
    "new",
    "main.py",
    (
        Launch(_MNIST),
        Launch(f"{_MNIST} --config.batch_size=100 --config.learning_rate=3e-2"),
        Launch("--config=configs/default.py"),
        Launch(f"{_MNIST} --config.lr=0.01"),
        Launch(f"{_MNIST} --config.num_epochs=2.5"),
        Launch(f"{_MNIST} batch_size=64"),
        Launch(_MNIST, Change("examples/mnist/configs/default.py", 25, "momentum", "momentun")),
        Launch(_MNIST, Change("examples/mnist/train.py", 49, "3136", "3316")),
    ),
    ("examples/mnist/train.py",),
    folder="examples/mnist",
    stand_ins=("mnist",),
    loops=("examples/mnist/train.py:149",),
)

CORL = Project(
    Repository("nissymori/JAX-CORL", "d747dd8ad4fcc088ff9f1ade49a6be43a60f6556"),
    "old",
    "algos/td3bc.py",
    (
        Launch(),
        Launch("env_name=hopper-medium-v2 hidden_dims=[64,64,64] n_jitted_updates=2"),
        Launch("n_jitted_updates=2 batchsize=64"),
        Launch("batch_size=large"),
        Launch("hidden_dims=256"),
        Launch("max_steps=2.5"),
        Launch("policy_freq=0"),
        Launch("n_jitted_updates=2 eval_interval=1"),
    ),
    ("algos/td3bc.py",),
    stand_ins=("d4rl",),
    loops=("algos/td3bc.py:399",),
    # The two target networks get an optimizer too, which never takes a step.
    trained=(0, 2),
)

CHOMSKY = Project(
    Repository(
        "google-deepmind/neural_networks_chomsky_hierarchy",
        "2b8eb4bee872acf5b637fcc672f01c06939dc4ef",
    ),
    "old",
    "experiments/example.py",
    (
        Launch(),
        Launch("--task=reverse_string --batch_size=32 --sequence_length=1"),
        Launch("--task=even_pair"),
        Launch("--architecture=gru"),
        Launch("--architecture=lstm"),
        Launch("--batch_size=0"),
        Launch("--seq_length=20"),
        Launch("--is_autoregressive=maybe"),
    ),
    ("models/tape_rnn.py", "models/rnn.py"),
    import_path="..",
    loops=("experiments/training.py:226", "experiments/range_evaluation.py:78"),
)


def _shakespeare(line, old, new):
    change = Change("src/configs/shakespeare_char.py", line, old, new)
    return Launch("--config=shakespeare_char", change, devices=8)


MIDGPT = Project(
    Repository("AllanYangZhou/midGPT", "482be37b02f6b2a9116d09c081e427e17a507d91"),
    "old",
    "launch.py",
    (
        Launch("--config=shakespeare_char", devices=8),
        Launch("--config=openwebtext --rundir=run", devices=8),
        Launch("--config=shakespeare_char", devices=4),
        Launch("--config=shakespeare", devices=8),
        Launch("--rundir=run", devices=8),
        _shakespeare(21, "n_head=6", "n_head=5"),
        _shakespeare(8, "64", "60"),
        _shakespeare(13, "beta2", "beta_2"),
    ),
    ("src/model.py", "src/layers.py"),
    stand_ins=("token_files", "checkpoints"),
    loops=("src/train.py:111", "src/train.py:194"),
)

JAXPI = Project(
    Repository("PredictiveIntelligenceLab/jaxpi", "e85b6947b0795a1bf68169ba6d378be3c713a6d9"),
    "old",
    "main.py",
    (
        Launch(),
        Launch("--config=configs/plain.py --config.arch.hidden_dim=64"),
        Launch("--config=configs/defaults.py"),
        Launch("--config.arch.hidden_size=128"),
        Launch("--config.arch.num_layers=four"),
        Launch("--config.arch.activation=silu"),
        Launch("--config.training.batch_size_per_device=1000"),
        Launch("--config.optim.optimizer=adam"),
        Launch("--config.input_dim=3"),
    ),
    ("jaxpi/archs.py", "examples/burgers/models.py"),
    folder="examples/burgers",
    import_path=".",
    stand_ins=("torch", "plots", "checkpoints"),
    loops=("examples/burgers/train.py:52",),
)

PROJECTS = (PICODO, PUREJAXRL, PUREJAXQL, FLAX, CORL, CHOMSKY, MIDGPT, JAXPI)
