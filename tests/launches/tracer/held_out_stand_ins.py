"""The stand-ins that only held-out projects need. Do not read them while tuning."""

import pickle
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import jax
import numpy as np
from stand_ins import absent


def text_batches():
    """Rows as the project's own `dataset` module pads them, in place of a download."""
    absent("datasets", "transformers", "huggingface_hub")

    def loaders(options, *_):
        tokens = np.zeros((options.micro_batch_size, options.sequence_length + 1), np.int64)
        return [[{"input_ids": tokens}] * 8] * 2

    module = import_module("dataset")
    module.setup_dataset, module.setup_dataloaders = lambda _: (None, None), loaders


def tensorflow_batches():
    """Batches as the project's own `dataset` module cuts them, in place of TFRecord files."""
    absent("tensorflow")

    def batches(_pattern, batch_size, block_size, *_, **__):
        tokens = np.zeros((jax.local_device_count(), batch_size, block_size + 1), np.uint16)
        return [SimpleNamespace(_numpy=lambda: tokens)] * 8

    import_module("dataset").get_dataset = batches


def videos():
    """One episode of 64 by 64 frames, read by the project's own pipeline in this process."""
    Path("videos").mkdir()
    records = import_module("array_record.python.array_record_module")
    writer = records.ArrayRecordWriter("videos/0.array_record", "group_size:1")
    writer.write(pickle.dumps({"sequence_length": 32, "raw_video": bytes(32 * 64 * 64 * 3)}))
    writer.close()
    grain = import_module("grain")
    loader = grain.DataLoader
    grain.DataLoader = lambda **options: loader(**options | {"worker_count": 0})


def compile_reports():
    """A step that is compiled only to print its cost is lowered, and costs nothing."""
    parts = ("output", "temp", "argument", "alias", "host_temp")
    memory = SimpleNamespace(**{f"{each}_size_in_bytes": 0 for each in parts})
    reports = SimpleNamespace(memory_analysis=lambda: memory, cost_analysis=dict)
    jax.stages.Lowered.compile = lambda *_: reports


def frozen_variables():
    """`init` gives a FrozenDict, as it did by default in the flax that the project was made for."""
    import_module("flax").config.update("flax_return_frozendict", True)
